import { effect, signal } from "@preact/signals";
import { load, store } from "./storage";

type Theme = "light" | "dark";

const chosen = signal(load<Theme>("theme"));

effect(() => {
  document.documentElement.style.colorScheme = chosen.value ?? "";
});

/** Until this is called, the theme is the system's. */
export function switchTheme(): void {
  const isDark = chosen.value ? chosen.value === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  chosen.value = isDark ? "light" : "dark";
  store("theme", chosen.value);
}
