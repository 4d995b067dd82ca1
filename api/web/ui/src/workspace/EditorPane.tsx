import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { editorOf } from "./editors";
import type { Tab } from "./tabs";

export function EditorPane({ tab }: { tab: Tab }): JSX.Element {
  const pane = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const editor = editorOf(tab);
    pane.current?.replaceChildren(editor.dom);
    if (!document.activeElement?.matches("[role=tab]:focus-visible")) editor.focus(); // arrow keys go on through the tabs
  }, [tab]);
  return <div ref={pane} class="editor" />;
}
