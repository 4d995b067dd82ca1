import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export interface Viewport {
  top: number;
  left: number;
  height: number;
  width: number;
}

/** The part of a scrolled element that shows. */
export function useViewport(ref: RefObject<HTMLElement | null>): Viewport {
  const [viewport, setViewport] = useState({ top: 0, left: 0, height: 0, width: 0 });
  useLayoutEffect(() => {
    const element = ref.current!;
    const measure = (): void =>
      setViewport({ top: element.scrollTop, left: element.scrollLeft, height: element.clientHeight, width: element.clientWidth });
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, []);
  return viewport;
}
