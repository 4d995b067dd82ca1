// Reads the answer to a statement while it is still being computed.
import { type Options, send, SqlError } from "./sql";

export interface Column {
  name: string;
  type: string;
}

/** Values stay as the server prints them, so that no number is rounded. */
export type Row = (string | null)[];

export interface Answer {
  columns: Column[];
  rows: Row[];
  totals?: Row;
  /** In place of rows, if the statement names a format. */
  text?: string;
  progress: Partial<Record<"read_rows" | "read_bytes" | "total_rows_to_read" | "written_rows", string>>;
  /** Whether reading stopped at the limit of what a page holds. */
  truncated?: boolean;
}

interface Line {
  meta?: Column[];
  row?: Row;
  totals?: Row;
  progress?: Answer["progress"];
  exception?: string;
}

const format = "JSONCompactStringsEachRowWithProgress";

// More rows would make the grid taller than browsers allow.
const limits = { rows: 500_000, characters: 256 << 20, text: 1 << 20 };

function take(answer: Answer, line: Line): void {
  if (line.exception) throw new SqlError(line.exception);
  if (line.row && answer.rows.length === limits.rows) answer.truncated = true;
  else if (line.row) answer.rows.push(line.row);
  answer.columns = line.meta ?? answer.columns;
  answer.totals = line.totals ?? answer.totals;
  answer.progress = line.progress ?? answer.progress;
}

/** Fills in answer as the pieces arrive. */
export async function stream(sql: string, options: Options, signal: AbortSignal, answer: Answer): Promise<void> {
  const response = await send(sql, { default_format: format, http_write_exception_in_output_format: "1", ...options }, signal);
  answer.progress = JSON.parse(response.headers.get("X-ClickHouse-Summary") ?? "{}") as Answer["progress"];
  const isRows = response.headers.get("X-ClickHouse-Format") === format;
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let characters = 0;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    if (isRows) {
      const lines = piece.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop()!;
      for (const line of lines) take(answer, JSON.parse(line) as Line);
    } else {
      answer.text = ((answer.text ?? "") + piece.value).slice(0, limits.text);
    }
    characters += piece.value.length;
    answer.truncated ||= characters > (isRows ? limits.characters : limits.text);
    if (answer.truncated) return reader.cancel();
  }
}
