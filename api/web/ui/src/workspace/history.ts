// Ties the active tab to the URL. Typing rewrites the current entry of the browser's history; a run or another tab ends it.
import { effect, untracked } from "@preact/signals";
import { address, type Fields, fragment, navigate, view } from "../shell/address";
import { activate, active, edit, openTab, type Query, setResult, type Tab, tabs } from "./tabs";

/** The state of an entry that this page made. An entry without one comes from a link. */
interface Entry {
  tab: string;
  ran?: boolean;
}

const typingPause = 300;
const longestLink = 100_000;
const welcome = "SELECT name, engine, total_rows, total_bytes\nFROM system.tables\nWHERE database != 'system'";

const entry = (): Entry | null => history.state as Entry | null;

function fieldsOf({ title, sql, parameters }: Query): Fields {
  if (sql.length > longestLink) return {};
  return { title, sql, ...Object.fromEntries(Object.entries(parameters).map(([name, value]) => ["param_" + name, value])) };
}

function queryOf({ title = "", sql = "", ...rest }: Fields): Query {
  const given = Object.entries(rest).filter(([key]) => key.startsWith("param_"));
  return { title, sql, parameters: Object.fromEntries(given.map(([key, value]) => [key.slice("param_".length), value])) };
}

export function record(tab: Tab, ran = false): void {
  const [fields, last] = [fieldsOf(tab.query.value), entry()];
  const isUnchanged = fragment(fields) === fragment(address.value);
  const isNew = last !== null && (last.tab !== tab.id || (last.ran && !isUnchanged));
  navigate(fields, isNew ? "push" : "replace", { tab: tab.id, ran: ran || (!isNew && last?.ran) } satisfies Entry);
}

/** Shows what the URL holds. A link never overwrites a tab, and neither does a reload, whose URL may lag behind. */
function follow(isTraversal: boolean): void {
  const query = queryOf(address.value);
  const own = tabs.value.find(({ id }) => id === entry()?.tab);
  if (own && isTraversal && query.title && fragment(fieldsOf(own.query.value)) !== fragment(address.value)) {
    edit(own, query);
    setResult(own, undefined);
  }
  const isSame = (tab: Tab): boolean =>
    fragment(fieldsOf({ ...tab.query.value, title: "" })) === fragment(fieldsOf({ ...query, title: "" }));
  const tab = own ?? (query.sql ? (tabs.value.find(isSame) ?? openTab(query)) : (active.value ?? openTab({ sql: welcome })));
  activate(tab);
  navigate(fieldsOf(tab.query.value), "replace", { tab: tab.id, ran: entry()?.ran } satisfies Entry);
}

/** Keeps the two in step until the returned function is called. */
export function tieTabsToHistory(): () => void {
  const listening = new AbortController();
  addEventListener("popstate", () => view.value === "sql" && follow(true), { signal: listening.signal });
  follow(false);
  const stop = effect(() => {
    const tab = active.value;
    if (!tab?.query.value || view.value !== "sql") return;
    if (tab.id !== entry()?.tab) return untracked(() => record(tab));
    const timer = setTimeout(() => record(tab), typingPause);
    return () => clearTimeout(timer);
  });
  return () => {
    listening.abort();
    stop();
  };
}
