import type { JSX } from "preact";
import { allArticles, type Article } from "../server/articles";
import { address } from "../shell/address";
import { Failure } from "../shell/Failure";
import { useAsync } from "../shell/useAsync";
import { ArticlePage } from "./ArticlePage";
import { Finder } from "./Finder";
import { Index, indexOf } from "./links";
import { type RestArticle, restArticles } from "./openapi";
import { Overview } from "./Overview";
import { RestPage } from "./RestPage";

async function loadAll(): Promise<{ articles: Article[]; rest: RestArticle[]; index: Map<string, Article[]> }> {
  const [sql, rest] = await Promise.all([allArticles(), restArticles()]);
  const articles = [...sql, ...rest];
  return { articles, rest, index: indexOf(articles) };
}

export function Reference(): JSX.Element {
  const { value, error } = useAsync(loadAll, []);
  if (!value) return <Failure message={error} />;
  const { articles, rest, index } = value;
  const { type, name = "" } = address.value;
  const article = index.get(name)?.find((candidate) => !type || candidate.type === type);
  const Page = article && rest.includes(article) ? RestPage : ArticlePage;
  return (
    <Index.Provider value={index}>
      <div class="page reference">
        <Finder articles={articles} rest={rest} />
        <main key={`${type}\0${name}`} tabIndex={-1}>
          <article>
            {name && !article && <Failure message={`There is no article on ${name}.`} />}
            {article ? <Page article={article} /> : <Overview articles={articles} />}
          </article>
        </main>
      </div>
    </Index.Provider>
  );
}
