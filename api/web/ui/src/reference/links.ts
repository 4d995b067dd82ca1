// Cross-links between articles.
import { createContext } from "preact";
import type { Article } from "../server/articles";
import { fragment } from "../shell/address";

/** Every article, by name. Some names have several, such as a function and a type. */
export const Index = createContext(new Map<string, Article[]>());

export function indexOf(articles: Article[]): Map<string, Article[]> {
  const index = new Map<string, Article[]>();
  for (const article of articles) index.set(article.name, [...(index.get(article.name) ?? []), article]);
  return index;
}

export const linkTo = ({ type, name }: Pick<Article, "type" | "name">): string => fragment({ type, name });

/** Whether a word of prose can only be a name, unlike "length" or "Date" at the start of a sentence. */
export const looksLikeName = (word: string): boolean => /.[A-Z_\d]/.test(word);

/** The article that a name in another article means. */
export function meantBy(name: string, within: Article, index: Map<string, Article[]>, isCalled = false): Article | undefined {
  if (name === within.name) return undefined;
  const candidates = index.get(name) ?? [];
  const preferred = candidates.find(({ type }) => (isCalled ? type.endsWith("Function") : type === within.type));
  return preferred ?? candidates[0];
}
