// Cuts a script into statements and finds its parameters. The server does all other parsing.
export interface Statement {
  /** Where its first token stands in the script. */
  from: number;
  text: string;
}

const comment = /(?:--|\/\/|#[ !])[^\n]*|\/\*/;
const quoted = /'(?:[^'\\]|\\[^])*'?|"(?:[^"\\]|\\[^])*"?|`(?:[^`\\]|\\[^])*`?|\$(?<tag>\w*)\$[^]*?\$\k<tag>\$/;
const parameter = /\{\s*(?<name>[a-zA-Z_]\w*)\s*:\s*(?<type>[a-zA-Z][^{}]*?)\s*\}/;
const token = new RegExp(`(?<comment>${comment.source})|${quoted.source}|${parameter.source}|\\w+|\\S`, "g");

/** Block comments nest, so a statement stays commented out even if it holds a comment. */
function endOfBlockComment(script: string, from: number): number {
  let depth = 0;
  for (const { 0: mark, index } of script.slice(from).matchAll(/\/\*|\*\//g)) {
    depth += mark === "/*" ? 1 : -1;
    if (depth === 0) return from + index + mark.length;
  }
  return script.length;
}

function* tokensOf(script: string): Generator<RegExpExecArray> {
  const scanner = new RegExp(token);
  for (let found = scanner.exec(script); found; found = scanner.exec(script)) {
    if (found[0] === "/*") scanner.lastIndex = endOfBlockComment(script, found.index);
    else if (!found.groups?.comment) yield found;
  }
}

/** Whether these tokens end with the name of the format in which an INSERT's data follows. */
function opensData(words: string[]): boolean {
  return words[0] === "INSERT" && words.at(-2) === "FORMAT" && /^(?!VALUES$)\w+$/.test(words.at(-1)!) && !words.includes("SELECT");
}

export function splitStatements(script: string): Statement[] {
  const statements: Statement[] = [];
  let words: string[] = [];
  let from = 0;
  let to = 0;
  const end = (): void => {
    if (words.length > 0) statements.push({ from, text: script.slice(from, to) });
    words = [];
  };
  for (const { 0: text, index } of tokensOf(script)) {
    if (text === ";") {
      end();
      continue;
    }
    if (words.push(text.toUpperCase()) === 1) from = index;
    to = index + text.length;
    if (opensData(words)) {
      to = script.length; // a semicolon or a quote in the data means nothing
      break;
    }
  }
  end();
  return statements;
}

/** The statement that holds a position, or else the one before it. */
export function statementAt(script: string, position: number): Statement | undefined {
  const statements = splitStatements(script);
  return statements.findLast(({ from }) => from <= position) ?? statements[0];
}

/** The types of the {name:Type} parameters, by name. */
export function parametersOf(script: string): Map<string, string> {
  return new Map([...tokensOf(script)].flatMap(({ groups }) => (groups?.name ? [[groups.name, groups.type!]] : [])));
}
