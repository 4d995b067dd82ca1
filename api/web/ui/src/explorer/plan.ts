// Turns the explorer's controls, which the URL holds, into a search that the collection allows.
import type { Collection, Field, Id, Precision, Search } from "../server/rest";
import type { Fields } from "../shell/address";

export type Method = "auto" | "scan" | "planes" | "exact";
export type TextUse = "words" | "neighbours" | "hybrid";

export interface Plan {
  collection: Collection;
  /** The vector field, if there is one. */
  field?: Field & { name: string };
  text: string;
  textUse: TextUse;
  like?: Id;
  limit: number;
  method: Method;
  recall: number;
  bits: number;
  dimensions: number;
  rescore: boolean;
}

export const recallTargets = [0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999];

export const fieldsOfType = ({ fields }: Collection, type: string): string[] =>
  Object.keys(fields).filter((name) => fields[name]!.type === type);

export const planeCount = (field?: Field): number => Number(/\d+/.exec(field?.element ?? "int8")![0]);

export const hasOriginal = (field?: Field): boolean => field?.keep_original !== false;

export function methodsOf(field?: Field): Method[] {
  if (field?.storage === "qbit") return hasOriginal(field) ? ["planes", "exact"] : ["planes"];
  const methods: Method[] = [];
  if (field?.index !== "none") methods.push("auto");
  if (field?.quantization !== "none") methods.push("scan");
  return [...methods, "exact"];
}

/** An integer that a number cannot hold stays a string, which the API accepts too. */
function idOf(text: string, { key = "", fields }: Collection): Id {
  return fields[key]?.type.endsWith("int64") && Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

export function planOf(collection: Collection, given: Fields): Plan {
  const among = <T extends string>(options: T[], wanted?: string): T => options.find((option) => option === wanted) ?? options[0]!;
  const name = among(fieldsOfType(collection, "vector"), given.field);
  const field = name ? { ...collection.fields[name]!, name } : undefined;
  return {
    collection,
    field,
    text: fieldsOfType(collection, "text").length > 0 ? (given.text ?? "") : "",
    textUse: among<TextUse>(field && collection.key ? ["words", "neighbours", "hybrid"] : ["words"], given.use),
    like: field && given.like ? idOf(given.like, collection) : undefined,
    limit: Number(given.limit) || 10,
    method: among(methodsOf(field), given.method),
    recall: Number(given.recall) || 0.99,
    bits: Number(given.bits) || planeCount(field),
    dimensions: Number(given.dimensions) || (field?.dimensions ?? 0),
    rescore: hasOriginal(field) && given.rescore === "1",
  };
}

export function precisionOf({ method, recall, bits, dimensions, rescore }: Plan): Precision {
  const precisions: Record<Method, Precision> = {
    auto: { recall },
    scan: { recall, graph: false },
    planes: { bits, dimensions, rescore },
    exact: { recall: 1 },
  };
  return precisions[method];
}

export function describe({ method, recall, bits, dimensions, rescore }: Plan): string {
  if (method === "planes") return `bits ${bits}, dimensions ${dimensions}${rescore ? ", rescored" : ""}`;
  return method === "exact" ? "exact" : `${method === "auto" ? "automatic" : "codes"}, recall ${recall}`;
}

/** A search for a document's neighbours, as precise as the field allows unless more is added. */
export function neighboursOf(like: Id, { collection, field, limit }: Plan): Search {
  return { like, limit, ...(fieldsOfType(collection, "vector").length > 1 && { vector_field: field?.name }) };
}
