// The server explains a search in one line a statement, with the vector spelled out at each use.
const quoted = /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/.source;
const vector = /CAST\(\[[\d.e+, -]+\], 'Array\(\w+\)'\)/.source;
const pieces = new RegExp(`(${vector})|${quoted}|( (?=FROM |WHERE |ORDER BY |LIMIT |SETTINGS ))`, "g");

/** Names the vector once, and starts each clause on a line of its own. */
export function readable(sql: string): string {
  const statements = sql.split(";\n").map((statement) => {
    let named: string | undefined;
    const body = statement.replace(pieces, (piece, literal?: string, gap?: string) => {
      if (literal && statement.startsWith("SELECT") && literal === (named ??= literal)) return "_query";
      return gap ? "\n" : piece;
    });
    return named ? `WITH ${named} AS _query\n${body}` : body;
  });
  return statements.join(";\n\n");
}

export const withBriefVectors = (sql: string): string => sql.replace(/\[([\d.e+-]{1,7})[\d.e+-]*(?:, [\d.e+-]+){8,}\]/g, "[$1, …]");
