// ClickHouse's HTTP protocol.
import { request } from "./request";

/** Settings, parameters and the like, as they stand in the URL. */
export type Options = Record<string, string>;

export class SqlError extends Error {
  /** Such as SYNTAX_ERROR. */
  readonly code?: string;

  constructor(text: string) {
    const parts = /Code: \d+\. DB::Exception: (.*) \((\w+)\) \(version [^)]*\)/s.exec(text);
    super(parts?.[1] ?? text);
    this.code = parts?.[2];
  }
}

export async function send(sql: string, options: Options, signal?: AbortSignal): Promise<Response> {
  const response = await request(`./?${new URLSearchParams(options).toString()}`, { method: "POST", body: sql, signal });
  if (response.ok) return response;
  const text = await response.text();
  const line = /^\{"exception":.*/m.exec(text)?.[0]; // under http_write_exception_in_output_format
  throw new SqlError(line ? (JSON.parse(line) as { exception: string }).exception : text);
}

/** Runs one of the pages' own queries, whose answer is small. */
export async function select<Row>(sql: string, options: Options = {}, signal?: AbortSignal): Promise<Row[]> {
  const response = await send(sql, { default_format: "JSON", output_format_json_quote_64bit_integers: "0", ...options }, signal);
  return ((await response.json()) as { data: Row[] }).data;
}

/** Spells text as the value of a String parameter, which the server unescapes. */
export const textParameter = (text: string): string => text.replaceAll("\\", "\\\\").replaceAll("\t", "\\t").replaceAll("\n", "\\n");
