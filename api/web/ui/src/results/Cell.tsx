import type { ComponentChild, JSX } from "preact";
import { abridge, isNull, isNumeric } from "./cells";
import type { Placed } from "./layout";

/** Sets thousands apart by spacing alone, so that the text stays a number. */
function digitGroups(text: string): ComponentChild {
  const [, sign, whole, rest] = /^(-?)(\d{5,})(.*)$/.exec(text) ?? [];
  if (!whole) return text;
  return [sign, whole.split(/(?=(?:\d{3})+$)/).map((group, index) => (index ? <span class="group">{group}</span> : group)), rest];
}

export function cellLayout(column: Placed, extra = ""): { class: string; style: Record<string, string | number> } {
  return {
    class: `cell ${isNumeric(column) ? "numeric" : ""} ${column.pinned ? "pinned" : ""} ${extra}`,
    style: { width: `${column.width}px`, ...(column.pinned && { left: `${column.left}px` }) },
  };
}

interface Props {
  column: Placed;
  value: string | null | undefined;
  isCurrent: boolean;
  onPick?: () => void;
}

export function Cell({ column, value, isCurrent, onPick }: Props): JSX.Element {
  const { text, note } = isNull(value, column) ? { text: "", note: "NULL" } : abridge(value, column);
  const paint = isNull(value, column) ? undefined : column.paint?.(value);
  const layout = cellLayout(column, paint && column.colouring);
  return (
    <div
      role="gridcell"
      id={isCurrent ? "current-cell" : undefined}
      class={layout.class}
      style={{ ...layout.style, ...paint }}
      onMouseDown={onPick}
    >
      {isNumeric(column) ? digitGroups(text) : text}
      {note && <small>{note}</small>}
    </div>
  );
}
