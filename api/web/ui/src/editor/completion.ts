// Offers what may stand at the cursor: tables after FROM, the columns of the statement's tables, and the dialect's names.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import { allArticles, openingOf } from "../server/articles";
import { catalog, type Table } from "../server/catalog";
import { keywords, quoteName } from "../sql/dialect";
import { statementAt } from "../sql/statements";

const name = "(\\w+|`[^`]+`)";
const tableUse = new RegExp(`\\b(?:FROM|JOIN|INTO|TABLE|UPDATE)\\s+(?:${name}\\.)?${name}(?=(?:\\s+(?:AS\\s+)?(\\w+))?)`, "gi");
const qualifier = new RegExp(`${name}\\.$`);
const unquote = (text: string): string => text.replace(/^`|`$/g, "");

const named = (label: string, type: string, detail: string): Completion => ({ label, apply: quoteName(label), type, detail, boost: 50 });

const columnsOf = (table: Table): Completion[] => table.columns.map((column) => named(column.name, "property", column.type));

const tablesIn = (database: string): Completion[] =>
  catalog.value.tables.filter((table) => table.database === database).map((table) => named(table.name, "class", table.engine));

/** The tables that a statement names, with their aliases. */
function tablesOf(sql: string): { table: Table; alias?: string }[] {
  return [...sql.matchAll(tableUse)].flatMap(([, database = "default", used = "", alias]) =>
    catalog.value.tables
      .filter((table) => table.database === unquote(database) && table.name === unquote(used))
      .map((table) => ({ table, alias })),
  );
}

async function documented(type: string, ...kinds: string[]): Promise<Completion[]> {
  const articles = await allArticles().catch(() => []); // the schema panel reports a server that is away
  return articles
    .filter((article) => kinds.includes(article.type))
    .map((article) => ({ label: article.name, type, info: openingOf(article).join("\n"), boost: article.alias_to ? -20 : 0 }));
}

async function optionsAfter(before: string, statement: string): Promise<Completion[]> {
  const used = tablesOf(statement);
  const owner = qualifier.exec(before)?.[1];
  if (owner) {
    const table = used.find(({ table, alias }) => alias === owner || table.name === unquote(owner))?.table;
    return table ? columnsOf(table) : tablesIn(unquote(owner));
  }
  if (/\b(FROM|JOIN|INTO|TABLE|DESCRIBE)\s+$/i.test(before)) {
    const databases = catalog.value.databases.map((database) => ({ ...named(database, "namespace", "database"), boost: 0 }));
    return [...tablesIn("default"), ...databases, ...(await documented("function", "Table Function"))];
  }
  if (/\bFORMAT\s+$/i.test(before)) return documented("enum", "Format");
  if (/\bENGINE\s*=?\s*$/i.test(before)) return documented("enum", "Table Engine");
  if (/(\bSETTINGS|(^|;)\s*SET)\s+(\w+\s*=[^,;]+,\s*)*$/i.test(before)) return documented("variable", "Setting");
  return [
    ...used.flatMap(({ table }) => columnsOf(table)),
    ...keywords.map((word) => ({ label: word.toUpperCase(), type: "keyword", boost: 10 })),
    ...(await documented("function", "Function", "Aggregate Function")),
    ...(await documented("type", "Data Type")),
  ];
}

export async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  const { from, text } = context.matchBefore(/\w*/)!;
  const before = state.sliceDoc(Math.max(0, from - 500), from);
  const isLiteral = /String|Comment|Number|Quoted/.test(syntaxTree(state).resolveInner(pos, -1).name);
  if (isLiteral || (text === "" && !explicit && !before.endsWith("."))) return null;
  return { from, options: await optionsAfter(before, statementAt(state.doc.toString(), pos)?.text ?? ""), validFor: /^\w*$/ };
}
