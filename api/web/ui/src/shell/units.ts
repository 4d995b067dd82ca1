const grouped = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (n: number, noun: string): string => `${grouped.format(n)} ${noun}${n === 1 ? "" : "s"}`;

export const brief = (n: number): string => compact.format(n);

export function bytes(n: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.max(0, Math.floor(Math.log2(n) / 10));
  return `${rounded.format(n / 1024 ** power)} ${units[power]}`;
}

export const duration = (ms: number): string => (ms < 1000 ? `${rounded.format(ms)} ms` : `${rounded.format(ms / 1000)} s`);
