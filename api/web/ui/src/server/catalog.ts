// The databases, tables and columns, for the schema panel and for completion.
import { signal } from "@preact/signals";
import { messageOf } from "../shell/useAsync";
import { select } from "./sql";

export interface StoredColumn {
  database: string;
  table: string;
  name: string;
  type: string;
  stored: number;
  raw: number;
}

export interface Table {
  database: string;
  name: string;
  engine: string;
  rows: number | null;
  bytes: number | null;
  columns: StoredColumn[];
}

export interface Catalog {
  databases: string[];
  tables: Table[];
  error?: string;
}

export const catalog = signal<Catalog>({ databases: [], tables: [] });

export async function refreshCatalog(): Promise<void> {
  try {
    const [databases, tables, columns] = await Promise.all([
      select<{ name: string }>("SELECT name FROM system.databases ORDER BY name = 'system', name"),
      select<Table>("SELECT database, name, engine, total_rows AS rows, total_bytes AS bytes FROM system.tables ORDER BY name"),
      select<StoredColumn>(`SELECT database, table, name, type, data_compressed_bytes AS stored, data_uncompressed_bytes AS raw
        FROM system.columns ORDER BY position`),
    ]);
    const byName = new Map(tables.map((table): [string, Table] => [`${table.database}\0${table.name}`, { ...table, columns: [] }]));
    for (const column of columns) byName.get(`${column.database}\0${column.table}`)?.columns.push(column);
    catalog.value = { databases: databases.map(({ name }) => name), tables: [...byName.values()] };
  } catch (error) {
    catalog.value = { ...catalog.value, error: messageOf(error) };
  }
}
