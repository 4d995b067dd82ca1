import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Column } from "../server/stream";
import { Copy } from "../shell/Copy";
import { IconButton } from "../shell/Icon";

/** The whole of one value. */
export function ValueDialog({ column, value, onClose }: { column: Column; value: string; onClose: () => void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={column.name} onClose={onClose} onKeyDown={(event) => event.stopPropagation()}>
      <div class="card-head">
        <h2>
          {column.name} <small>{column.type}</small>
        </h2>
        <Copy text={value} />
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      <pre>{value}</pre>
    </dialog>
  );
}
