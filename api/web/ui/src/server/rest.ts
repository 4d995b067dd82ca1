// The parts of the REST API that the pages use; /openapi.json describes all of it.
import { request } from "./request";

export interface Field {
  type: string;
  dimensions?: number;
  metric?: string;
  storage?: string;
  quantization?: string;
  index?: string;
  element?: string;
  stride?: number;
  keep_original?: boolean;
}

export interface Collection {
  name: string;
  key?: string;
  rows: number;
  bytes: number;
  fields: Record<string, Field>;
}

export type Id = number | string;

export interface Precision {
  recall?: number;
  graph?: boolean;
  bits?: number;
  dimensions?: number;
  rescore?: boolean;
}

export interface Search extends Precision {
  like?: Id;
  vector_field?: string;
  text?: string;
  highlight?: boolean;
  limit?: number;
  select?: string[];
  explain?: boolean;
}

export interface Hit {
  id?: Id;
  distance?: number | null;
  score?: number | null;
  fields: Record<string, unknown>;
  highlights?: Record<string, string>;
}

export interface Found {
  hits: Hit[];
  stats: { took_ms: number; method: string; rows_read: number; bytes_read: number; estimated?: boolean };
  explain?: { sql: string; plan: string[] };
}

export interface Trial {
  name: string;
  recall: number;
  ms: number;
  bytes_read: number;
  search: Precision;
}

export interface RecallReport {
  current: { rows: number; trials: Trial[] };
  sample?: { rows: number; trials: Trial[] };
}

export const collectionPath = (name: string): string => `v1/collections/${encodeURIComponent(name)}`;

export async function call<T>(method: string, path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const response = await request(path, { method, signal, body: JSON.stringify(body), headers: { "Content-Type": "application/json" } });
  if (response.ok) return (await response.json()) as T;
  const isProblem = response.headers.get("Content-Type")?.includes("json");
  throw new Error(isProblem ? ((await response.json()) as { detail: string }).detail : await response.text());
}

export const search = (collection: string, body: Search, signal: AbortSignal): Promise<Found> =>
  call("POST", `${collectionPath(collection)}/search`, body, signal);
