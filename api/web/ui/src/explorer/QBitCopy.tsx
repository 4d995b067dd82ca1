// Only qbit storage can be read at fewer bits or dimensions, so other collections are offered a copy that has it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { user } from "../server/request";
import { call, type Collection, collectionPath } from "../server/rest";
import { select, send, textParameter } from "../server/sql";
import { Failure } from "../shell/Failure";
import { count } from "../shell/units";
import { messageOf } from "../shell/useAsync";
import { quoteName } from "../sql/dialect";

const copiedRows = 100_000;
const mostGroups = 8;

function strideOf(dimensions: number): number | undefined {
  for (let stride = 8; stride < dimensions; stride += 8) {
    if (dimensions % stride === 0 && dimensions / stride <= mostGroups) return stride;
  }
  return undefined;
}

/** A collection's name is its table's, after the database's unless that is the default. */
async function tableOf(collection: string): Promise<string | undefined> {
  const sql =
    "SELECT database, name FROM system.tables WHERE {collection:String} = if(database = 'default', name, database || '.' || name)";
  const [table] = await select<{ database: string; name: string }>(sql, { param_collection: textParameter(collection) });
  return table && `${quoteName(table.database)}.${quoteName(table.name)}`;
}

async function copy({ name, key, fields }: Collection, vector: string, target: string): Promise<void> {
  if (await tableOf(target)) return; // it is opened, and never written to
  const { dimensions = 0, metric } = fields[vector]!;
  const kept = Object.entries(fields).filter(([, { type }]) => type !== "vector" && type !== "other");
  const definition = {
    ...Object.fromEntries(kept),
    [vector]: { type: "vector", dimensions, metric, storage: "qbit", stride: strideOf(dimensions) },
  };
  await call("PUT", collectionPath(target), { key, fields: definition });
  const [from, to] = await Promise.all([tableOf(name), tableOf(target)]);
  const columns = Object.keys(definition).map(quoteName).join(", ");
  await send(`INSERT INTO ${to} (${columns}) SELECT ${columns} FROM ${from} LIMIT ${copiedRows}`, {}).catch(async (error) => {
    await send(`DROP TABLE ${to}`, {});
    throw error;
  });
}

export function QBitCopy({
  collection,
  vector,
  onCopied,
}: {
  collection: Collection;
  vector: string;
  onCopied: (name: string) => void;
}): JSX.Element {
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  const target = `${collection.name}_qbit`;
  const start = (): void => {
    setState({ busy: true });
    copy(collection, vector, target).then(
      () => onCopied(target),
      (error) => setState({ error: messageOf(error) }),
    );
  };
  return (
    <div class="offer">
      <b>Bits and dimensions</b>
      <p class="muted">A search can choose these only on qbit storage.</p>
      {!user.readOnly && collection.key && (
        <button type="button" disabled={state.busy} title={`Creates a collection of at most ${count(copiedRows, "row")}`} onClick={start}>
          {state.busy ? "Copying…" : `Copy to ${target}`}
        </button>
      )}
      <Failure message={state.error} />
    </div>
  );
}
