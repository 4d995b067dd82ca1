import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import type { Article } from "../server/articles";
import { Index, linkTo, looksLikeName } from "./links";
import { Markdown } from "./Markdown";

const mostMentions = 30;

function Related({ title, articles }: { title: string; articles: Article[] }): JSX.Element | null {
  if (articles.length === 0) return null;
  return (
    <>
      <h2>{title}</h2>
      <p class="chips">
        {articles.map((article) => (
          <a key={linkTo(article)} href={linkTo(article)} title={article.type}>
            {article.name}
          </a>
        ))}
      </p>
    </>
  );
}

export function ArticlePage({ article }: { article: Article }): JSX.Element {
  const index = useContext(Index);
  const all = [...index.values()].flat();
  const original = index.get(article.alias_to)?.find(({ type }) => type === article.type);
  const mentions = (other: Article): boolean =>
    other !== article && !other.alias_to && other.description.split(/\W+/).includes(article.name);
  return (
    <>
      <p class="kind">{article.type}</p>
      <h1>{article.name}</h1>
      <Markdown article={article} />
      {original && <Markdown article={original} />}
      <Related title="Aliases" articles={all.filter(({ type, alias_to }) => type === article.type && alias_to === article.name)} />
      <Related title="Mentioned in" articles={looksLikeName(article.name) ? all.filter(mentions).slice(0, mostMentions) : []} />
    </>
  );
}
