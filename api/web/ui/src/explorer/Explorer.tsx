import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { call, type Collection, type Hit } from "../server/rest";
import { address, change } from "../shell/address";
import { Choice } from "../shell/Choice";
import { Failure } from "../shell/Failure";
import { IconButton } from "../shell/Icon";
import { bytes, duration } from "../shell/units";
import { useAsync } from "../shell/useAsync";
import { Controls } from "./Controls";
import { Equivalent } from "./Equivalent";
import { explore, type Outcome } from "./explore";
import { Hits } from "./Hits";
import { fieldsOfType, hasOriginal, type Plan, planOf, type TextUse } from "./plan";
import { TradeOff } from "./TradeOff";

const textUses: [TextUse, string][] = [
  ["words", "Words"],
  ["neighbours", "Best hit’s neighbours"],
  ["hybrid", "Both"],
];

function QueryBar({ plan }: { plan: Plan }): JSX.Element {
  const hasText = fieldsOfType(plan.collection, "text").length > 0;
  return (
    <div class="query-bar">
      <input
        type="search"
        aria-label="Search text"
        placeholder={hasText ? 'Words, "a phrase", +must, -not, prefix*' : "This collection has no text field"}
        disabled={!hasText}
        value={plan.text}
        onInput={({ currentTarget }) => change({ text: currentTarget.value, like: "" })}
      />
      {hasText && plan.field && plan.collection.key && (
        <Choice label="Search by" options={textUses} value={plan.textUse} onChange={(use) => change({ use, like: "" })} />
      )}
    </div>
  );
}

function Figures({ outcome: { plan, found, recall } }: { outcome: Outcome }): JSX.Element {
  const figures = {
    Time: duration(found.stats.took_ms),
    "Bytes read": bytes(found.stats.bytes_read),
    [hasOriginal(plan.field) ? "True recall" : "Recall of all bits"]: recall?.toFixed(2) ?? "–",
    "Ran as": found.stats.method,
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name} class="card" role="group" aria-label={name}>
          <dt>{name}</dt>
          <dd title={value}>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function titleOf({ request: { like, text } }: Outcome): string {
  if (like === undefined) return text ? "Best matches" : "First rows";
  return text ? `Matches fused with the neighbours of ${like}` : `Neighbours of ${like}`;
}

function Searches({ plan }: { plan: Plan }): JSX.Element {
  const { value: outcome, error, pending } = useAsync((signal) => explore(plan, signal), [JSON.stringify(plan)]);
  const pick = plan.field && plan.collection.key ? ({ id }: Hit): void => change({ like: String(id) }, "push") : undefined;
  return (
    <main aria-busy={pending}>
      <div class="stack">
        <QueryBar plan={plan} />
        <Failure message={error} />
        {outcome && <Figures outcome={outcome} />}
        {outcome && (
          <section class="card">
            <div class="card-head">
              <h2>{titleOf(outcome)}</h2>
              {pick && <small>Pick a row for its neighbours</small>}
              {plan.like !== undefined && (
                <IconButton icon="close" label="Drop this row from the search" onClick={() => change({ like: "" }, "push")} />
              )}
            </div>
            <Hits outcome={outcome} onPick={pick} />
          </section>
        )}
      </div>
      <div class="stack">
        {plan.field && <TradeOff plan={plan} outcome={outcome} />}
        {outcome && <Equivalent outcome={outcome} />}
      </div>
    </main>
  );
}

const isSearchable = (collection: Collection): boolean => ["vector", "text"].some((type) => fieldsOfType(collection, type).length > 0);

export function Explorer(): JSX.Element {
  const [copies, setCopies] = useState(0);
  const { value, error, pending } = useAsync(
    (signal) => call<{ collections: Collection[] }>("GET", "v1/collections", undefined, signal),
    [copies],
  );
  const collections = value?.collections.filter(isSearchable) ?? [];
  const wanted = address.value.collection;
  const collection = collections.find(({ name }) => name === wanted) ?? (wanted && pending ? undefined : collections[0]);
  if (!collection) {
    return (
      <main class="empty">
        <Failure message={error} />
        {!pending && !error && (
          <span>
            No collection has a vector or text field yet. Add one with <code>searchd load</code>, or start the server with{" "}
            <code>--demo</code>.
          </span>
        )}
      </main>
    );
  }
  const plan = planOf(collection, address.value);
  const openCopy = (name: string): void => {
    setCopies(copies + 1);
    change({ collection: name, method: "" }, "push");
  };
  return (
    <div class="page explorer">
      <Controls plan={plan} collections={collections} onCopied={openCopy} />
      <Searches key={`${collection.name}\0${plan.field?.name}`} plan={plan} />
    </div>
  );
}
