import type { Answer } from "../server/stream";

/** A run of one statement, so far. */
export interface Result extends Answer {
  started: number;
  ms: number;
  error?: string;
  stopped?: boolean;
  /** Which of several statements it is. */
  step?: string;
}
