// The search box and its list.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Article, openingOf, searchArticles } from "../server/articles";
import { address, navigate } from "../shell/address";
import { Failure } from "../shell/Failure";
import { useAsync } from "../shell/useAsync";
import { useKeys } from "../shell/useKeys";
import { linkTo } from "./links";
import { type RestArticle, searchRest } from "./openapi";
import { kindsOf } from "./Overview";

interface Props {
  articles: Article[];
  rest: RestArticle[];
}

const show = ({ type, name }: Article, how: "push" | "replace"): void => navigate({ type, name }, how);

async function find(text: string, { articles, rest }: Props, signal: AbortSignal): Promise<Article[]> {
  if (!text.trim()) return articles.filter(({ alias_to }) => !alias_to);
  const found = [...(await searchArticles(text, signal)), ...searchRest(rest, text)];
  const isNamed = ({ name }: Article): number => Number(name.toLowerCase().includes(text.trim().toLowerCase()));
  return found.sort((a, b) => isNamed(b) - isNamed(a));
}

export function Finder(props: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [kind, setKind] = useState("");
  const { type = "", name = "", only } = address.value;
  const { value, error } = useAsync((signal) => find(text, props, signal), [text]);
  const found = value?.filter((article) => !kind || article.type === kind) ?? [];
  const position = found.findIndex((article) => article.type === type && article.name === name);

  useEffect(() => input.current?.focus(), []);
  useEffect(() => {
    if (only) setKind(only);
  }, [only]);
  useEffect(() => {
    if (text && found[0]) show(found[0], "replace");
  }, [value, kind]);
  useEffect(() => {
    document.querySelector(".found [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [position]);
  useKeys((event) => {
    if (event.key !== "/" || event.target === input.current) return;
    event.preventDefault();
    input.current?.select();
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const next = step && found[position + step];
    if (next) show(next, "replace");
    if (event.key === "Enter") document.querySelector("main")?.focus();
    if (step) event.preventDefault();
  };
  return (
    <aside class="sidebar finder" aria-label="Contents">
      <div class="sidebar-head">
        <input
          ref={input}
          type="search"
          placeholder="Search the reference"
          aria-label="Search the reference"
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        <select aria-label="Kind" value={kind} onChange={({ currentTarget }) => setKind(currentTarget.value)}>
          <option value="">Everything</option>
          {kindsOf(props.articles).map((option) => (
            <option key={option} value={option}>
              {option}s
            </option>
          ))}
        </select>
      </div>
      <Failure message={error} />
      <nav class="scroller found" aria-label="Articles" tabIndex={-1}>
        {found.map((article, index) => (
          <a key={linkTo(article)} href={linkTo(article)} tabIndex={-1} aria-current={index === position}>
            <span class="title">{article.name}</span>
            {!kind && <small>{article.type}</small>}
            <span class="summary">{openingOf(article).at(-1)}</span>
          </a>
        ))}
        {value && found.length === 0 && <p class="empty">Nothing was found.</p>}
      </nav>
    </aside>
  );
}
