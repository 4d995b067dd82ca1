// Renders Markdown as elements. Nothing in it is ever read as HTML.
import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChild, JSX } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import temml from "temml";
import type { Article } from "../server/articles";
import { workspaceLink } from "../shell/address";
import { Copy } from "../shell/Copy";
import { Highlighted } from "../sql/Highlighted";
import { Index, linkTo, looksLikeName, meantBy } from "./links";

function Formula({ tex }: { tex: string }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => temml.render(tex, holder.current!, { displayMode: true }), [tex]);
  return <div ref={holder} class="formula" />;
}

export function Markdown({ article }: { article: Article }): JSX.Element {
  const index = useContext(Index);
  const linkOf = (name: string, isCalled = false): string | undefined => {
    const meant = isCalled || looksLikeName(name) || name === article.alias_to ? meantBy(name, article, index, isCalled) : undefined;
    return meant && linkTo(meant);
  };
  const linked = (words: string): ComponentChild[] =>
    words.split(/(\w+)/).map((word) => {
      const href = linkOf(word);
      return href ? <a href={href}>{word}</a> : word;
    });

  function block(code: string, language?: string): ComponentChild {
    if (language === "math") return <Formula tex={code} />;
    if (language !== "sql") return <pre class="response">{code}</pre>;
    return (
      <div class="example">
        <pre>
          <Highlighted sql={code} linkOf={linkOf} />
        </pre>
        <a class="quiet" href={workspaceLink(code)}>
          Try it
        </a>
        <Copy text={code} />
      </div>
    );
  }

  const all = (tokens: Token[]): ComponentChild[] => tokens.map((token) => one(token as MarkedToken));

  function one(token: MarkedToken): ComponentChild {
    switch (token.type) {
      case "heading":
        return <h2>{token.text}</h2>;
      case "paragraph":
        return (
          <p class={token.tokens.length === 1 && token.tokens[0]!.type === "codespan" ? "signature" : undefined}>{all(token.tokens)}</p>
        );
      case "code":
        return block(token.text, token.lang);
      case "codespan":
        return <code>{linked(token.text)}</code>;
      case "escape":
        return token.text;
      case "table":
        return (
          <table>
            <thead>
              <tr>
                {token.header.map((cell) => (
                  <th>{cell.text}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {token.rows.map((row) => (
                <tr>
                  {row.map((cell) => (
                    <td>{all(cell.tokens)}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        );
      default:
        return linked(token.raw);
    }
  }

  return <>{all(Lexer.lex(article.description))}</>;
}
