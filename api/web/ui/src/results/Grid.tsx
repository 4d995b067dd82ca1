// Only the cells in view exist, so the cost of a frame does not depend on the size of the result.
import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import type { Answer, Row } from "../server/stream";
import { Cell } from "./Cell";
import { ColumnHead, toolsOf } from "./ColumnHead";
import { type Cursor, move, reveal } from "./cursor";
import { gutterWidth, headHeight, type Placed, place, rowHeight } from "./layout";
import type { Look } from "./look";
import { useViewport } from "./useViewport";
import { ValueDialog } from "./ValueDialog";

const spareRows = 8;
const sparePixels = 300;

interface Props {
  answer: Answer;
  looks: Record<string, Look>;
  onLooks: (looks: Record<string, Look>) => void;
}

export function Grid({ answer: { columns, rows, totals }, looks, onLooks }: Props): JSX.Element {
  const grid = useRef<HTMLDivElement>(null);
  const { top, left, height, width } = useViewport(grid);
  const [cursor, setCursor] = useState<Cursor>({ row: 0, index: 0 });
  const [isOpen, setOpen] = useState(false);
  const placed = useMemo(() => place(columns, rows, looks), [columns, rows.length, looks]);
  const current = placed.find(({ index }) => index === cursor.index)!;
  const value = rows[cursor.row]?.[cursor.index];
  const setLook = ({ name }: Placed, look: Look): void => onLooks({ ...looks, [name]: look });

  const onKeyDown = (event: KeyboardEvent): void => {
    const moved = move(event, cursor, placed, rows.length, Math.floor((height - headHeight) / rowHeight));
    const tool = event.ctrlKey || event.metaKey || event.altKey ? undefined : toolsOf(current).find(({ key }) => key === event.key);
    if (moved) {
      setCursor(moved);
      reveal(grid.current!, moved, placed, rows.length);
    } else if (tool) setLook(current, tool.look);
    else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) setOpen(true);
    else return;
    event.preventDefault();
  };
  const onCopy = (event: ClipboardEvent): void => {
    if (getSelection()?.toString()) return;
    event.clipboardData?.setData("text/plain", value ?? "");
    event.preventDefault();
  };

  const pinned = placed.filter((column) => column.pinned);
  const free = placed.filter((column) => !column.pinned);
  const inView = free.filter((column) => column.left + column.width > left - sparePixels && column.left < left + width + sparePixels);
  const line = (label: string | number, cell: (column: Placed) => JSX.Element): JSX.Element => (
    <>
      <div role="rowheader" class="cell pinned gutter" style={{ width: `${gutterWidth(rows.length)}px` }}>
        {label}
      </div>
      {pinned.map(cell)}
      <div style={{ width: `${inView[0] ? inView[0].left - free[0]!.left : 0}px` }} />
      {inView.map(cell)}
    </>
  );
  const cells = (values: Row, row: number): JSX.Element =>
    line(row + 1, (column) => {
      const { index } = column;
      return (
        <Cell
          key={index}
          column={column}
          value={values[index]}
          isCurrent={row === cursor.row && index === cursor.index}
          onPick={() => setCursor({ row, index })}
        />
      );
    });

  const first = Math.max(0, Math.floor(top / rowHeight) - spareRows);
  const last = placed.at(-1)!;
  return (
    <>
      <div
        ref={grid}
        class="grid"
        role="grid"
        tabIndex={0}
        aria-label="Result"
        aria-rowcount={rows.length + 1}
        aria-activedescendant="current-cell"
        style={{ "--row-height": `${rowHeight}px`, "--head-height": `${headHeight}px`, "--width": `${last.left + last.width}px` }}
        onKeyDown={onKeyDown}
        onCopy={onCopy}
      >
        <div role="row" class="row head" aria-rowindex={1}>
          {line("", (column) => (
            <ColumnHead key={column.index} column={column} onLook={(look) => setLook(column, look)} />
          ))}
        </div>
        <div
          role="rowgroup"
          style={{ height: `${rows.length * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}
          onDblClick={() => setOpen(true)}
        >
          {rows.slice(first, first + Math.ceil(height / rowHeight) + 2 * spareRows).map((values, offset) => (
            <div key={first + offset} role="row" class="row" aria-rowindex={first + offset + 2}>
              {cells(values, first + offset)}
            </div>
          ))}
        </div>
        {totals && (
          <div role="row" class="row totals">
            {line("Σ", (column) => (
              <Cell key={column.index} column={{ ...column, paint: undefined }} value={totals[column.index]} isCurrent={false} />
            ))}
          </div>
        )}
      </div>
      {isOpen && <ValueDialog column={current} value={value ?? ""} onClose={() => setOpen(false)} />}
    </>
  );
}
