// Runs a plan, and measures its hits against the true neighbours.
import { type Found, type Hit, type Id, type Search, search } from "../server/rest";
import { hasOriginal, neighboursOf, type Plan, precisionOf } from "./plan";

export interface Outcome {
  plan: Plan;
  request: Search;
  found: Found;
  /** The share of the true neighbours found, for a search by vector alone. */
  recall?: number;
  /** The hits that are not among them. */
  strays: Hit[];
}

let lastTruth: { key: string; hits: Hit[] } | undefined;

/** Moving a slider does not change the true neighbours, so the slow search for them is not repeated. */
async function trueNeighbours(like: Id, plan: Plan, signal: AbortSignal): Promise<Hit[]> {
  const request = { ...neighboursOf(like, plan), select: [], ...(hasOriginal(plan.field) && { recall: 1 }) };
  const key = JSON.stringify([plan.collection, request]);
  if (lastTruth?.key !== key) lastTruth = { key, hits: (await search(plan.collection.name, request, signal)).hits };
  return lastTruth.hits;
}

/** A document does not count as its own neighbour, and those at the same distance count alike. */
function judge({ hits, stats }: Found, truth: Hit[], like: Id): Pick<Outcome, "recall" | "strays"> {
  const others = (list: Hit[]): Hit[] => list.filter(({ id }) => String(id) !== String(like));
  const wanted = new Set(others(truth).map(({ id }) => id));
  const furthest = truth.at(-1)?.distance ?? -Infinity;
  const strays = others(hits).filter(({ id, distance }) => !wanted.has(id) && (stats.estimated || (distance ?? Infinity) > furthest));
  return { strays, recall: wanted.size === 0 ? 1 : Math.min(1, (others(hits).length - strays.length) / wanted.size) };
}

async function requestOf(plan: Plan, signal: AbortSignal): Promise<Search> {
  const { collection, text, textUse, limit } = plan;
  const byText = text.trim() ? { text, highlight: true, limit } : undefined;
  let { like } = plan;
  if (like === undefined && byText && textUse !== "words")
    like = (await search(collection.name, { text, limit: 1, select: [] }, signal)).hits[0]?.id;
  if (like === undefined) return byText ?? { limit };
  return { ...(textUse === "hybrid" && byText), ...neighboursOf(like, plan), ...precisionOf(plan) };
}

export async function explore(plan: Plan, signal: AbortSignal): Promise<Outcome> {
  const request = await requestOf(plan, signal);
  const found = await search(plan.collection.name, { ...request, explain: true }, signal);
  if (request.like === undefined || request.text) return { plan, request, found, strays: [] };
  return { plan, request, found, ...judge(found, await trueNeighbours(request.like, plan, signal), request.like) };
}
