// system.documentation.
import { select, textParameter } from "./sql";

export interface Article {
  name: string;
  type: string;
  description: string;
  alias_to: string;
}

const columns = "name, type, description, alias_to";

let all: Promise<Article[]> | undefined;

/** Asks the server once, or until it answers. */
export function allArticles(): Promise<Article[]> {
  all ??= select<Article>(`SELECT ${columns} FROM system.documentation ORDER BY lower(name)`).catch((error) => {
    all = undefined;
    throw error;
  });
  return all;
}

/** Finds the articles that hold every word, with the closest names first. */
export function searchArticles(text: string, signal: AbortSignal): Promise<Article[]> {
  const sql = `WITH lower({text:String}) AS wanted, splitByWhitespace(wanted) AS words, lower(name) AS title
    SELECT ${columns} FROM system.documentation
    WHERE arrayAll(word -> position(lower(name || ' ' || description), word) > 0, words)
    ORDER BY title != wanted, alias_to != '', NOT startsWith(title, wanted), arrayCount(word -> position(title, word) > 0, words) DESC, length(name), name`;
  return select(sql, { param_text: textParameter(text.trim()) }, signal);
}

/** The opening of a description as plain text: the signature, if it stands apart, and a paragraph. */
export function openingOf({ description }: Article): string[] {
  const paragraphs = description.split("\n\n", /^`[^`]*`\n/.test(description) ? 2 : 1);
  return paragraphs.map((paragraph) => paragraph.replace(/\\(.)|`/g, "$1"));
}
