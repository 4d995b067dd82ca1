import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { catalog, refreshCatalog, type Table } from "../server/catalog";
import { Failure } from "../shell/Failure";
import { IconButton } from "../shell/Icon";
import { brief, bytes } from "../shell/units";
import { quoteName } from "../sql/dialect";
import { insertAtCursor } from "./editors";
import { run } from "./run";
import { active, openTab } from "./tabs";

function Sizes({ stored, raw }: { stored: number; raw: number }): JSX.Element | null {
  if (stored === 0 || raw === 0) return null;
  return (
    <span class="sizes">
      <span>
        {bytes(stored)} of {bytes(raw)} raw
      </span>
      <span title="Compression ratio">{(raw / stored).toFixed(1)}×</span>
    </span>
  );
}

function preview({ database, name }: Table): void {
  const path = (database === "default" ? [name] : [database, name]).map(quoteName).join(".");
  void run(openTab({ title: name, sql: `SELECT * FROM ${path} LIMIT 100` }));
}

function TableEntry({ table, startsOpen }: { table: Table; startsOpen: boolean }): JSX.Element {
  const [open, setOpen] = useState(startsOpen);
  return (
    <div class="table">
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary title={table.engine}>
          <span class="title">{table.name}</span>
          {table.database !== "system" && (
            <small>{table.rows === null ? table.engine : `${brief(table.rows)} rows · ${bytes(table.bytes ?? 0)}`}</small>
          )}
        </summary>
        {open &&
          table.columns.map((column) => (
            <button key={column.name} type="button" class="column" onClick={() => insertAtCursor(active.value!, quoteName(column.name))}>
              <span class="title">{column.name}</span>
              <small title={column.type}>{column.type}</small>
              <Sizes {...column} />
            </button>
          ))}
      </details>
      <IconButton icon="run" label={`Show rows of ${table.name}`} onClick={() => preview(table)} />
    </div>
  );
}

export function SchemaPanel(): JSX.Element {
  const [filter, setFilter] = useState("");
  const { databases, tables, error } = catalog.value;
  const matches = ({ name }: { name: string }): boolean => name.toLowerCase().includes(filter.toLowerCase());
  const shown = tables.filter((table) => matches(table) || table.columns.some(matches));
  return (
    <aside class="sidebar schema" aria-label="Schema">
      <div class="sidebar-head">
        <input
          type="search"
          placeholder="Find a table or column"
          aria-label="Find a table or column"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <IconButton icon="refresh" label="Refresh the schema" onClick={() => void refreshCatalog()} />
      </div>
      <Failure message={error} />
      <div class="scroller">
        {databases.map((database) => {
          const own = shown.filter((table) => table.database === database);
          return (
            <details key={database} open={database !== "system" || filter !== ""}>
              <summary class="database">{database}</summary>
              {own.map((table) => (
                <TableEntry key={table.name} table={table} startsOpen={own.length <= 3} />
              ))}
              {own.length === 0 && <p class="muted">No tables</p>}
            </details>
          );
        })}
      </div>
    </aside>
  );
}
