import { highlightCode } from "@lezer/highlight";
import type { ComponentChild, JSX } from "preact";
import { dialect, highlighter } from "./dialect";

interface Props {
  sql: string;
  /** Where a name, or the name of a called function, leads. */
  linkOf?: (name: string, isCalled: boolean) => string | undefined;
}

export function Highlighted({ sql, linkOf }: Props): JSX.Element {
  const pieces: ComponentChild[] = [];
  let position = 0;
  const put = (text: string, style = ""): void => {
    position += text.length;
    const isCalled = style === "name" && sql[position] === "(";
    const href = style === "name" || style === "type" ? linkOf?.(text, isCalled) : undefined;
    if (isCalled) style = "function";
    pieces.push(
      href ? (
        <a class={style} href={href}>
          {text}
        </a>
      ) : (
        <span class={style}>{text}</span>
      ),
    );
    if (text.endsWith("(")) pieces.push(<wbr />);
  };
  highlightCode(sql, dialect.language.parser.parse(sql), highlighter, put, () => put("\n"));
  return <code>{pieces}</code>;
}
