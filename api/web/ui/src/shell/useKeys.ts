import { useLayoutEffect } from "preact/hooks";

/** Listens to keys anywhere on the page, unless something nearer has used them. */
export function useKeys(handle: (event: KeyboardEvent) => void): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (!event.defaultPrevented) handle(event);
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}

export const modifier = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
