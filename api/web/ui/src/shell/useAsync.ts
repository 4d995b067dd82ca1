import { useEffect, useState } from "preact/hooks";

export interface Async<T> {
  value?: T;
  error?: string;
  pending: boolean;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Runs work whenever an input changes, and cancels the run before. The last value stays until the next arrives. */
export function useAsync<T>(work: (signal: AbortSignal) => Promise<T>, inputs: unknown[]): Async<T> {
  const [state, setState] = useState<Async<T>>({ pending: true });
  useEffect(() => {
    const controller = new AbortController();
    const settle = (next: Async<T>): void => {
      if (!controller.signal.aborted) setState(next);
    };
    setState((last) => ({ value: last.value, pending: true }));
    work(controller.signal).then(
      (value) => settle({ value, pending: false }),
      (error) => settle({ error: messageOf(error), pending: false }),
    );
    return () => controller.abort();
  }, inputs);
  return state;
}
