// Marks errors where they stand.
import { type Diagnostic, linter } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { send, SqlError } from "../server/sql";
import { splitStatements, type Statement } from "../sql/statements";

const checkedStatements = 50;
const checkedLength = 100_000;
const explain = "EXPLAIN AST ";

/** Finds what a message is about: a position in bytes, or the name of something unknown. */
function placeOf(message: string, text: string, prefixLength: number): [number, number] | undefined {
  const position = /at position (\d+)/.exec(message)?.[1];
  if (position) {
    const from = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, Number(position) - 1 - prefixLength)).length;
    return from < text.length ? [from, from + /^(\w+|[^])/u.exec(text.slice(from))![0].length] : [text.search(/\S+$/), text.length];
  }
  const name = /^(?:unknown [a-z ]*?|table (?:\w+\.)?)(\w+)(?:\.$|[;,]|\. | \(| does not)/.exec(message)?.[1];
  const from = name ? text.search(new RegExp(`\\b${name}\\b`)) : -1;
  return from < 0 ? undefined : [from, from + name!.length];
}

export function diagnose(message: string, { from, text }: Statement, prefixLength = 0): Diagnostic[] {
  const place = placeOf(message, text, prefixLength);
  if (!place) return [];
  return [{ from: from + place[0], to: from + place[1], severity: "error", message: message.replace(/ at position \d+ \([^)]*\),/, "") }];
}

/** Has the server parse a statement without running it, and returns its complaint. */
async function syntaxErrorOf(text: string): Promise<string> {
  try {
    await (await send(explain + text, {})).text();
  } catch (error) {
    if (error instanceof SqlError && error.code === "SYNTAX_ERROR") return error.message;
  }
  return "";
}

let verdicts = new Map<string, Promise<string>>();

/** Shows why a run failed, until the text changes. */
export const showRunErrors = StateEffect.define<Diagnostic[]>();

const runErrors = StateField.define<Diagnostic[]>({
  create: () => [],
  update: (shown, { effects, docChanged }) => effects.find((effect) => effect.is(showRunErrors))?.value ?? (docChanged ? [] : shown),
});

const checker = linter(
  async ({ state }) => {
    const statements = splitStatements(state.doc.toString())
      .slice(0, checkedStatements)
      .filter(({ text }) => text.length < checkedLength && !/^EXPLAIN\b/i.test(text));
    const current = new Map(statements.map(({ text }) => [text, verdicts.get(text) ?? syntaxErrorOf(text)]));
    verdicts = current;
    const found = await Promise.all(
      statements.map(async (statement) => diagnose(await current.get(statement.text)!, statement, explain.length)),
    );
    const syntax = found.flat();
    return [...syntax, ...state.field(runErrors).filter((error) => !syntax.some(({ from }) => from === error.from))];
  },
  { delay: 400, needsRefresh: ({ startState, state }) => startState.field(runErrors) !== state.field(runErrors) },
);

export const errorMarks = [runErrors, checker];
