// How a column is pinned and coloured.
import type { Row } from "../server/stream";
import { hueOf } from "../shell/hues";

export type Colouring = "bars" | "heat" | "categories";

export interface Look {
  pinned?: boolean;
  colouring?: Colouring;
}

/** Gives a value the variables that its colouring's style reads. */
export type Painter = (value: string) => Record<string, number> | undefined;

function rangeOf(rows: Row[], index: number): [number, number] {
  let [least, most] = [Infinity, -Infinity];
  for (const row of rows) {
    const value = Number(row[index] ?? NaN);
    if (Number.isFinite(value)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  }
  return [least, most];
}

export function painterOf(colouring: Colouring, rows: Row[], index: number): Painter {
  if (colouring === "categories") {
    const order = new Map<string | null | undefined, number>();
    for (const row of rows) if (!order.has(row[index])) order.set(row[index], order.size);
    return (value) => ({ "--hue": hueOf(order.get(value) ?? 0) });
  }
  let [least, most] = rangeOf(rows, index);
  if (colouring === "bars") [least, most] = [Math.min(least, 0), Math.max(most, 0)]; // a bar starts at zero
  const share = (value: number): number => (value - least) / (most - least || 1);
  return (text): ReturnType<Painter> => {
    const value = Number(text);
    if (!Number.isFinite(value)) return undefined;
    return colouring === "heat" ? { "--share": share(value) } : { "--from": share(Math.min(value, 0)), "--to": share(Math.max(value, 0)) };
  };
}
