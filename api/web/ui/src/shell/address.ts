// The state of a page lives in the URL's fragment, which never reaches the server or its logs.
import { computed, signal } from "@preact/signals";

export type Fields = Record<string, string>;

const read = (): Fields => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const address = signal(read());

addEventListener("popstate", () => (address.value = read()));

export const view = computed(() => {
  if (location.pathname.endsWith("/docs")) return "docs";
  return address.value.view === "explore" ? "explore" : "sql";
});

/** Spells fields as a fragment, leaving out the empty ones. */
export function fragment(fields: Fields): string {
  return "#" + new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== "")).toString();
}

export function navigate(fields: Fields, how: "push" | "replace", state: unknown = null): void {
  history[how === "push" ? "pushState" : "replaceState"](state, "", fragment(fields));
  address.value = read();
}

/** Sets some fields, and keeps the others. */
export const change = (fields: Fields, how: "push" | "replace" = "replace"): void => navigate({ ...address.value, ...fields }, how);

/** A link that opens SQL in a new tab of the workspace, without running it. */
export const workspaceLink = (sql: string): string => "play" + fragment({ sql });
