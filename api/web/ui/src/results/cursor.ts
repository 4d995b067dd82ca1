// The grid's current cell.
import { gutterWidth, headHeight, type Placed, rowHeight } from "./layout";

export interface Cursor {
  row: number;
  /** The column's place in a row of the answer, which pinning does not change. */
  index: number;
}

/** Where a key takes the cursor, if it is one that moves it. */
export function move(
  { key, ctrlKey, metaKey }: KeyboardEvent,
  from: Cursor,
  columns: Placed[],
  rows: number,
  page: number,
): Cursor | undefined {
  const far = ctrlKey || metaKey ? Infinity : 0;
  const steps: Record<string, [number, number]> = {
    ArrowUp: [-1 - far, 0],
    ArrowDown: [1 + far, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [-far, -Infinity],
    End: [far, Infinity],
  };
  const step = steps[key];
  if (!step) return undefined;
  const within = (position: number, count: number): number => Math.max(0, Math.min(count - 1, position));
  const position = columns.findIndex(({ index }) => index === from.index);
  return { row: within(from.row + step[0], rows), index: columns[within(position + step[1], columns.length)]!.index };
}

/** Scrolls just enough that a cell is clear of the header, the totals and the pinned columns. */
export function reveal(grid: HTMLElement, { row, index }: Cursor, columns: Placed[], rows: number): void {
  const top = row * rowHeight;
  const covered = headHeight + (grid.querySelector(".totals") ? rowHeight : 0);
  grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, top + rowHeight + covered - grid.clientHeight));
  const { left, width, pinned } = columns.find((column) => column.index === index)!;
  const fixed = columns.reduce((sum, column) => sum + (column.pinned ? column.width : 0), gutterWidth(rows));
  if (!pinned) grid.scrollLeft = Math.min(left - fixed, Math.max(grid.scrollLeft, left + width - grid.clientWidth));
}
