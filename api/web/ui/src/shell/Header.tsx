import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { user } from "../server/request";
import { view } from "./address";
import { IconButton } from "./Icon";
import { switchTheme } from "./theme";

const links = {
  sql: { href: "play#", title: "SQL" },
  explore: { href: "play#view=explore", title: "Explore" },
  docs: { href: "docs#", title: "Docs" },
};

export function Header(): JSX.Element {
  const current = links[view.value];
  useEffect(() => {
    document.title = `${current.title} · searchd`;
  }, [current]);
  return (
    <header class="header">
      <img src="assets/icon.svg" alt="" width={22} height={22} />
      <strong>searchd</strong>
      <nav aria-label="Pages">
        {Object.values(links).map((link) => (
          <a key={link.href} href={link.href} aria-current={link === current ? "page" : undefined}>
            {link.title}
          </a>
        ))}
      </nav>
      <span class="muted">{user.name + (user.readOnly ? " (read-only)" : "")}</span>
      <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
    </header>
  );
}
