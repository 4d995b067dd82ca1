import type { JSX } from "preact";

export function Failure({ message }: { message?: string }): JSX.Element | null {
  if (!message) return null;
  return (
    <p class="failure" role="alert">
      {message}
    </p>
  );
}
