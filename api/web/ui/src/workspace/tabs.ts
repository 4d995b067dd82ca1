// The query tabs, and how they are kept. Each has a key of its own, so that two windows do not overwrite each other's.
import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Look } from "../results/look";
import type { Result } from "../results/result";
import type { Fields } from "../shell/address";
import { forget, load, loadAll, store } from "../shell/storage";

export interface Query {
  title: string;
  sql: string;
  parameters: Fields;
}

export interface Tab {
  id: string;
  query: Signal<Query>;
  result: Signal<Result | undefined>;
  looks: Signal<Record<string, Look>>;
  /** Cancels the run, while there is one. */
  running: Signal<AbortController | undefined>;
  /** Set once a statement has left something on the server for later ones. */
  session?: string;
}

interface Kept {
  id: string;
  query: Query;
  looks: Record<string, Look>;
}

const keptResult = { rows: 1000, characters: 100_000 };

function revive({ id, query, looks }: Kept): Tab {
  return { id, query: signal(query), looks: signal(looks), result: signal(load<Result>("result." + id)), running: signal() };
}

export const tabs = signal(
  loadAll<Kept>("tab.")
    .sort((a, b) => a.id.localeCompare(b.id))
    .map(revive),
);

export const activeId = signal(load<string>("active"));

export const active = computed(() => tabs.value.find(({ id }) => id === activeId.value) ?? tabs.value.at(-1));

export function keep({ id, query, looks }: Tab): void {
  const kept: Kept = { id, query: query.value, looks: looks.value };
  if (!store("tab." + id, kept)) {
    for (const tab of tabs.peek()) forget("result." + tab.id); // these can be had again
    store("tab." + id, kept);
  }
}

export function setResult(tab: Tab, result: Result | undefined): void {
  tab.result.value = result;
  const isSmall = result && result.rows.length <= keptResult.rows && JSON.stringify(result).length <= keptResult.characters;
  if (!isSmall || !tabs.value.includes(tab) || !store("result." + tab.id, result)) forget("result." + tab.id);
}

export function edit(tab: Tab, change: Partial<Query>): void {
  tab.query.value = { ...tab.query.value, ...change };
  keep(tab);
}

export function activate({ id }: Tab): void {
  activeId.value = id;
  store("active", id);
}

export function openTab(query: Partial<Query> = {}): Tab {
  const title =
    query.title || `Query ${1 + Math.max(0, ...tabs.value.map((tab) => Number(/^Query (\d+)$/.exec(tab.query.value.title)?.[1] ?? 0)))}`;
  const id = Date.now().toString(36) + Math.random().toString(36).slice(2, 6); // they sort by age
  const tab = revive({ id, query: { sql: "", parameters: {}, ...query, title }, looks: {} });
  keep(tab);
  batch(() => {
    tabs.value = [...tabs.value, tab];
    activate(tab);
  });
  return tab;
}

export function closeTab(tab: Tab): void {
  tab.running.value?.abort();
  forget("tab." + tab.id);
  forget("result." + tab.id);
  batch(() => {
    const index = tabs.value.indexOf(tab);
    const wasActive = tab === active.value;
    tabs.value = tabs.value.toSpliced(index, 1);
    if (wasActive) activate(tabs.value[index] ?? tabs.value.at(-1) ?? openTab());
  });
}
