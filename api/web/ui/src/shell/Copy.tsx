import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

export function Copy({ text }: { text: string }): JSX.Element | null {
  const [copied, setCopied] = useState(false);
  useEffect(() => setCopied(false), [text]);
  if (!isSecureContext) return null; // such a page has no clipboard
  return (
    <button type="button" class="quiet" onClick={() => void navigator.clipboard.writeText(text).then(() => setCopied(true))}>
      {copied ? "Copied" : "Copy"}
    </button>
  );
}
