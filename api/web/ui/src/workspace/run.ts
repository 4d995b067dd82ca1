// Runs statements in turn, and shows the answer of the last one reached.
import { closeCompletion } from "@codemirror/autocomplete";
import { diagnose, showRunErrors } from "../editor/errors";
import type { Result } from "../results/result";
import { refreshCatalog } from "../server/catalog";
import { type Options, SqlError, textParameter } from "../server/sql";
import { stream } from "../server/stream";
import { messageOf } from "../shell/useAsync";
import { parametersOf, splitStatements, type Statement, statementAt } from "../sql/statements";
import { editorOf } from "./editors";
import { record } from "./history";
import { setResult, type Tab } from "./tabs";

const repaintPause = 100;
const onlyReads = /^(SELECT|WITH|SHOW|DESC|DESCRIBE|EXPLAIN|EXISTS)\b/i;
const needsSession = /^(SET|USE|CREATE\s+(OR\s+REPLACE\s+)?TEMPORARY)\b/i;

/** The selection, or else the statement at the cursor or all of them. */
function chosenStatements(tab: Tab, all: boolean): Statement[] {
  const { doc, selection } = editorOf(tab).state;
  const { from, to, empty } = selection.main;
  if (all) return splitStatements(doc.toString());
  if (!empty) return splitStatements(doc.sliceString(from, to)).map((statement) => ({ ...statement, from: from + statement.from }));
  const statement = statementAt(doc.toString(), from);
  return statement ? [statement] : [];
}

function optionsFor(tab: Tab, sql: string): Options {
  const options: Options = {};
  for (const [name, type] of parametersOf(sql)) {
    const value = tab.query.value.parameters[name];
    const isText = /^(LowCardinality\()?(Fixed)?String/.test(type);
    if (value || (isText && !tab.session)) options["param_" + name] = isText ? textParameter(value ?? "") : value!;
  }
  // Without the check, a statement after the session's end would silently run in another database.
  if (tab.session) options.session_check = "1";
  else if (needsSession.test(sql)) tab.session = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return tab.session ? { ...options, session_id: tab.session, session_timeout: "3600" } : options;
}

function explainFailure(tab: Tab, error: unknown): string {
  if (error instanceof SqlError && error.code === "SESSION_NOT_FOUND") {
    tab.session = undefined;
    return "This tab's session has ended, with its settings and temporary tables. Nothing was run; the next run starts afresh.";
  }
  return messageOf(error);
}

async function runOne(tab: Tab, { text }: Statement, signal: AbortSignal): Promise<Result> {
  const result: Result = { columns: [], rows: [], progress: {}, started: Date.now(), ms: 0 };
  const began = performance.now();
  const timed = (): Result => ({ ...result, ms: performance.now() - began });
  // The last result stays for the first moment, so that a quick query does not flicker.
  const painter = setInterval(() => (tab.result.value = timed()), repaintPause);
  try {
    await stream(text, optionsFor(tab, text), signal, result);
  } catch (error) {
    if (signal.aborted) result.stopped = true;
    else result.error = explainFailure(tab, error);
  }
  clearInterval(painter);
  return timed();
}

export async function run(tab: Tab, all = false): Promise<void> {
  const statements = chosenStatements(tab, all);
  if (tab.running.value || statements.length === 0) return;
  const { signal } = (tab.running.value = new AbortController());
  const editor = editorOf(tab);
  const script = editor.state.doc;
  closeCompletion(editor);
  record(tab, true);
  for (const [index, statement] of statements.entries()) {
    const result = await runOne(tab, statement, signal);
    setResult(tab, statements.length > 1 ? { ...result, step: `Statement ${index + 1} of ${statements.length}` } : result);
    if (editor.state.doc === script) editor.dispatch({ effects: showRunErrors.of(diagnose(result.error ?? "", statement)) });
    if (result.error || result.stopped) break;
  }
  tab.running.value = undefined;
  if (!statements.every(({ text }) => onlyReads.test(text))) await refreshCatalog();
}
