import type { JSX } from "preact";
import type { Article } from "../server/articles";
import { fragment } from "../shell/address";

export const kindsOf = (articles: Article[]): string[] => [...new Set(articles.map(({ type }) => type))].sort();

export function Overview({ articles }: { articles: Article[] }): JSX.Element {
  return (
    <>
      <h1>Reference</h1>
      <p>
        All that this server knows, from <code>system.documentation</code> and <a href="openapi.json">its OpenAPI document</a>. Press{" "}
        <kbd>/</kbd> to search.
      </p>
      <div class="kinds">
        {kindsOf(articles).map((kind) => (
          <a key={kind} class="card" href={fragment({ only: kind })}>
            <b>{articles.filter(({ type, alias_to }) => type === kind && !alias_to).length}</b>
            {kind}s
          </a>
        ))}
      </div>
    </>
  );
}
