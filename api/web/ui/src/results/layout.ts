// Where each column of the grid stands.
import type { Column, Row } from "../server/stream";
import { widthOf } from "./cells";
import { type Look, type Painter, painterOf } from "./look";

export const rowHeight = 26;
export const headHeight = 44;

const characterWidth = 7.6;
const padding = 22;
const sampledRows = 100;

export interface Placed extends Column, Look {
  /** Its place in a row of the answer. */
  index: number;
  left: number;
  width: number;
  paint?: Painter;
}

export const gutterWidth = (rows: number): number => Math.max(3, String(rows).length) * characterWidth + padding;

/** Puts the pinned columns first. */
export function place(columns: Column[], rows: Row[], looks: Record<string, Look>): Placed[] {
  const sample = [...rows.slice(0, sampledRows), ...rows.slice(-sampledRows)];
  let right = gutterWidth(rows.length);
  return columns
    .map((column, index) => ({ ...column, pinned: looks[column.name]?.pinned, colouring: looks[column.name]?.colouring, index }))
    .sort((a, b) => Number(Boolean(b.pinned)) - Number(Boolean(a.pinned)))
    .map((column) => {
      const width = Math.ceil(widthOf(column, column.index, sample) * characterWidth + padding);
      right += width;
      return { ...column, width, left: right - width, paint: column.colouring && painterOf(column.colouring, rows, column.index) };
    });
}
