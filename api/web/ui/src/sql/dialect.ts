import { SQLDialect } from "@codemirror/lang-sql";
import { tagHighlighter, tags } from "@lezer/highlight";

export const keywords = `add after alias all alter and anti any array as asc asof between both by case cast check codec column comment
  constraint create cross cube database databases default delete desc describe detach distinct drop else end engine except exchange exists
  explain false fill final format from full global granularity group grouping having if ilike in index inner insert intersect interval into
  is join key kill left like limit materialize materialized modify not null nulls offset on optimize or order outer over partition prewhere
  primary qualify range recursive rename replace right rollup select semi set settings show tables table temporary then ties to totals true
  truncate union unique update use using values view when where window with`.split(/\s+/);

const widths = ["8", "16", "32", "64", "128", "256"];
const types = `${widths.map((bits) => `int${bits} uint${bits}`).join(" ")} float32 float64 bfloat16 bool decimal string fixedstring
  date32 datetime datetime64 uuid enum8 enum16 nullable lowcardinality qbit`.split(/\s+/);

export const dialect = SQLDialect.define({
  keywords: keywords.join(" "),
  types: types.join(" "),
  backslashEscapes: true,
  doubleDollarQuotedStrings: true,
  hashComments: true,
  slashComments: true,
  identifierQuotes: '`"',
});

export const highlighter = tagHighlighter([
  { tag: tags.keyword, class: "keyword" },
  { tag: tags.typeName, class: "type" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.bool, tags.null], class: "number" },
  { tag: tags.comment, class: "comment" },
  { tag: [tags.name, tags.special(tags.string)], class: "name" },
]);

export function quoteName(name: string): string {
  const isPlain = /^[a-zA-Z_]\w*$/.test(name) && (name === "default" || !keywords.includes(name.toLowerCase()));
  return isPlain ? name : "`" + name.replace(/[\\`]/g, "\\$&") + "`";
}
