// The OpenAPI document, as articles.
import type { Article } from "../server/articles";
import { call } from "../server/rest";

export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  oneOf?: Schema[];
  enum?: (string | null)[];
  default?: unknown;
  minimum?: number;
  maximum?: number;
  examples?: unknown[];
}

export type Content = Record<string, { schema: Schema }>;

export interface Operation {
  summary: string;
  parameters?: { name: string; in: string; description: string; required?: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { description: string; content?: Content }>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

export interface RestArticle extends Article {
  operation?: Operation;
  schema?: Schema;
}

export const [callKind, objectKind] = ["REST Call", "REST Object"];

export async function restArticles(): Promise<RestArticle[]> {
  const { paths, components } = await call<Document>("GET", "openapi.json");
  const calls = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      name: `${method.toUpperCase()} ${path}`,
      type: callKind,
      description: operation.summary,
      alias_to: "",
      operation,
    })),
  );
  const objects = Object.entries(components.schemas).map(([name, schema]) => ({
    name,
    type: objectKind,
    description: Object.keys(schema.properties ?? {}).join(", "),
    alias_to: "",
    schema,
  }));
  return [...calls, ...objects];
}

/** Those that hold every word in their name, their summary or the members of their object. */
export function searchRest(articles: RestArticle[], text: string): RestArticle[] {
  const words = text.toLowerCase().split(/\s+/);
  return articles.filter(({ name, description }) => words.every((word) => `${name} ${description}`.toLowerCase().includes(word)));
}
