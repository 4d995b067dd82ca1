// What the browser keeps between visits. Change the version when the shape of a value changes.
const prefix = "searchd.1.";

export const load = <T>(key: string): T | undefined => (JSON.parse(localStorage.getItem(prefix + key) ?? "null") as T | null) ?? undefined;

export const loadAll = <T>(group: string): T[] =>
  Object.keys(localStorage).flatMap((key) => (key.startsWith(prefix + group) ? (load<T>(key.slice(prefix.length)) ?? []) : []));

export const forget = (key: string): void => localStorage.removeItem(prefix + key);

/** Reports whether there was room for the value. */
export function store(key: string, value: unknown): boolean {
  try {
    localStorage.setItem(prefix + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
