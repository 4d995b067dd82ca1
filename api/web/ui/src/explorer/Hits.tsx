import type { ComponentChild, JSX } from "preact";
import type { Hit } from "../server/rest";
import type { Outcome } from "./explore";
import { fieldsOfType } from "./plan";

const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** A snippet is escaped HTML with its matches in em. It is taken apart as text, and never parsed as markup. */
function marked(snippet: string): ComponentChild[] {
  return snippet.split(/<\/?em>/).map((piece, index) => {
    const text = piece.replace(/&(?:#(\d+)|(\w+));/g, (whole, code: string | undefined, name: string) =>
      code ? String.fromCodePoint(Number(code)) : (entities[name] ?? whole),
    );
    return index % 2 ? <mark>{text}</mark> : text;
  });
}

const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value)).slice(0, 400);

interface Props {
  outcome: Outcome;
  onPick?: (hit: Hit) => void;
}

export function Hits({ outcome: { plan, request, found, strays }, onPick }: Props): JSX.Element {
  if (found.hits.length === 0) return <p class="empty">Nothing was found.</p>;
  const texts = fieldsOfType(plan.collection, "text");
  const measure = request.text ? "score" : "distance";
  return (
    <ol class="hits" aria-label="Hits">
      {found.hits.map((hit, index) => {
        const fields = Object.entries(hit.fields);
        return (
          <li key={hit.id ?? index}>
            <button
              type="button"
              disabled={!onPick}
              title={onPick && "Show its neighbours"}
              aria-current={request.like !== undefined && String(hit.id) === String(request.like)}
              onClick={() => onPick?.(hit)}
            >
              <span class="id">{hit.id}</span>
              <span class="content">
                {fields.map(
                  ([name, value]) =>
                    texts.includes(name) && (
                      <span class="passage">{hit.highlights?.[name] ? marked(hit.highlights[name]) : shown(value)}</span>
                    ),
                )}
                {fields.map(
                  ([name, value]) =>
                    !texts.includes(name) && (
                      <small>
                        {name}: {shown(value)}
                      </small>
                    ),
                )}
              </span>
              <span class="measure" title={measure}>
                {hit[measure]?.toFixed(4)}
                {strays.includes(hit) && <small title="An exact search ranks it lower">not in top {plan.limit}</small>}
              </span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
