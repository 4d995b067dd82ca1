// Plots the searches made so far, and on request the server's own measurement of every method.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { call, collectionPath, type RecallReport, type Trial } from "../server/rest";
import { change, type Fields } from "../shell/address";
import { Choice } from "../shell/Choice";
import { Failure } from "../shell/Failure";
import { useAsync } from "../shell/useAsync";
import type { Outcome } from "./explore";
import { describe, type Method, type Plan } from "./plan";
import { Plot, type Point } from "./Plot";

type Shown = "own" | "current" | "sample";

const scopes: [Shown, string][] = [
  ["own", "This query"],
  ["current", "As it is"],
  ["sample", "As it could be"],
];

const notes: Record<Shown, string> = {
  own: "Pick a row, then change the options: each search adds a dot.",
  current: "Each way to search this collection, over random documents. Pick a dot to try it.",
  sample: "Other codecs and storage, on a sample of the vectors. These times compare only with each other.",
};

function fieldsOf({ name, search: { recall, bits, dimensions, rescore } }: Trial): Fields {
  const method: Method = bits ? "planes" : recall === 1 ? "exact" : name.startsWith("graph") ? "auto" : "scan";
  return {
    method,
    recall: method === "exact" ? "" : String(recall ?? ""),
    bits: String(bits ?? ""),
    dimensions: String(dimensions ?? ""),
    rescore: bits && rescore !== false ? "1" : "",
  };
}

function pointOf(trial: Trial, canTry: boolean): Point {
  const series = trial.name.split(",")[0] + (trial.name.endsWith("rescored") ? ", rescored" : "");
  return { ...trial, series, bytes: trial.bytes_read, onPick: canTry ? () => change(fieldsOf(trial)) : undefined };
}

/** The latest search under each set of options, for as long as the query stays the same. */
function useOwnPoints(outcome?: Outcome): Point[] {
  const [own, setOwn] = useState<{ query?: string; points: Point[] }>({ points: [] });
  useEffect(() => {
    if (outcome?.recall === undefined) return setOwn({ points: [] });
    const { plan, request, recall, found } = outcome;
    const query = JSON.stringify([request.like, plan.limit]);
    const name = describe(plan);
    const options = {
      method: plan.method,
      recall: String(plan.recall),
      bits: String(plan.bits),
      dimensions: String(plan.dimensions),
      rescore: plan.rescore ? "1" : "",
    };
    const series = plan.method === "planes" ? `${plan.dimensions} dimensions${plan.rescore ? ", rescored" : ""}` : name.split(",")[0]!;
    const point = { name, series, recall, ms: found.stats.took_ms, bytes: found.stats.bytes_read, onPick: () => change(options) };
    setOwn((last) => {
      const points = last.query === query ? last.points : [];
      return {
        query,
        points: points.some((other) => other.name === name)
          ? points.map((other) => (other.name === name ? point : other))
          : [...points, point],
      };
    });
  }, [outcome]);
  return own.points;
}

export function TradeOff({ plan, outcome }: { plan: Plan; outcome?: Outcome }): JSX.Element {
  const [shown, setShown] = useState<Shown>("own");
  const [wantsReport, setWantsReport] = useState(false);
  const own = useOwnPoints(outcome);
  const report = useAsync(
    async (signal) =>
      wantsReport
        ? call<RecallReport>("POST", `${collectionPath(plan.collection.name)}/recall`, { vector_field: plan.field?.name }, signal)
        : undefined,
    [wantsReport],
  );
  const points = shown === "own" ? own : (report.value?.[shown]?.trials.map((trial) => pointOf(trial, shown === "current")) ?? []);
  const choose = (scope: Shown): void => {
    setShown(scope);
    if (scope !== "own") setWantsReport(true);
  };
  return (
    <section class="card trade-off">
      <div class="card-head">
        <h2>Recall against speed</h2>
      </div>
      <Choice label="What to plot" options={scopes} value={shown} onChange={choose} />
      {points.length > 0 && (
        <Plot key={shown} points={points} current={shown === "own" ? points.find(({ name }) => name === describe(plan)) : undefined} />
      )}
      {shown !== "own" && report.pending && (
        <p class="empty">
          Measuring…
          <progress aria-label="Measuring" />
        </p>
      )}
      {shown !== "own" && <Failure message={report.error} />}
      <p class="muted">{notes[shown]}</p>
    </section>
  );
}
