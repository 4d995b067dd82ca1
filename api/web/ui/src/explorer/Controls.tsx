import type { JSX } from "preact";
import type { Collection } from "../server/rest";
import { change, navigate } from "../shell/address";
import { bytes, count } from "../shell/units";
import { fieldsOfType, hasOriginal, type Method, methodsOf, type Plan, planeCount, recallTargets } from "./plan";
import { QBitCopy } from "./QBitCopy";

const methods: Record<Method, [title: string, note: string]> = {
  auto: ["Automatic", "Walks the graph, or scans where that is cheaper."],
  scan: ["Scan of codes", "Sieves every row by its codes, without the graph."],
  planes: ["Bit planes", "Reads only the leading bits and dimensions."],
  exact: ["Exact", "Gives the true neighbours."],
};

interface SliderProps {
  label: string;
  /** The field of the URL. */
  name: string;
  stops: number[];
  value: number;
  disabled?: boolean;
}

function Slider({ label, name, stops, value, disabled }: SliderProps): JSX.Element {
  return (
    <label class="control">
      <span>
        {label} <b aria-hidden="true">{value}</b>
      </span>
      <input
        type="range"
        min={0}
        max={stops.length - 1}
        value={stops.findLastIndex((stop) => stop <= value)}
        aria-valuetext={String(value)}
        disabled={disabled || stops.length < 2}
        onInput={({ currentTarget }) => change({ [name]: String(stops[currentTarget.valueAsNumber]) })}
      />
    </label>
  );
}

function Select({
  label,
  options,
  value,
  onChange,
}: {
  label: string;
  options: string[][];
  value: string;
  onChange: (value: string) => void;
}): JSX.Element {
  return (
    <label class="control">
      <span>{label}</span>
      <select value={value} onChange={({ currentTarget }) => onChange(currentTarget.value)}>
        {options.map(([option, title = option]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    </label>
  );
}

const multiples = (step: number, most: number): number[] =>
  Array.from({ length: Math.floor(most / step) }, (_, index) => (index + 1) * step);

function VectorControls({ plan, onCopied }: { plan: Plan; onCopied: (name: string) => void }): JSX.Element | null {
  const { collection, field, method } = plan;
  if (!field) return null;
  const { dimensions = 1, stride = dimensions } = field;
  const vectors = fieldsOfType(collection, "vector");
  const readsPlanes = method === "planes";
  return (
    <>
      {vectors.length > 1 && (
        <Select
          label="Vector field"
          options={vectors.map((name) => [name])}
          value={field.name}
          onChange={(name) => change({ field: name, bits: "", dimensions: "" })}
        />
      )}
      <Select
        label="Method"
        options={methodsOf(field).map((option) => [option, methods[option][0]])}
        value={method}
        onChange={(method) => change({ method })}
      />
      <p class="muted">{methods[method][1]}</p>
      {field.storage !== "qbit" && (
        <Slider
          label="Recall target"
          name="recall"
          stops={recallTargets}
          value={method === "exact" ? 1 : plan.recall}
          disabled={method === "exact"}
        />
      )}
      {field.storage === "qbit" ? (
        <>
          <Slider label="Bits" name="bits" stops={multiples(1, planeCount(field))} value={plan.bits} disabled={!readsPlanes} />
          <Slider
            label="Dimensions"
            name="dimensions"
            stops={multiples(stride, dimensions)}
            value={plan.dimensions}
            disabled={!readsPlanes}
          />
          <label class="check">
            <input
              type="checkbox"
              checked={plan.rescore}
              disabled={!readsPlanes || !hasOriginal(field)}
              onChange={() => change({ rescore: plan.rescore ? "" : "1" })}
            />
            Rescore a shortlist
          </label>
        </>
      ) : (
        <QBitCopy key={collection.name} collection={collection} vector={field.name} onCopied={onCopied} />
      )}
    </>
  );
}

export function Controls({
  plan,
  collections,
  onCopied,
}: {
  plan: Plan;
  collections: Collection[];
  onCopied: (name: string) => void;
}): JSX.Element {
  const { collection, field } = plan;
  return (
    <aside class="sidebar controls" aria-label="Options">
      <Select
        label="Collection"
        options={collections.map(({ name }) => [name])}
        value={collection.name}
        onChange={(name) => navigate({ view: "explore", collection: name }, "push")}
      />
      <p class="muted">
        {count(collection.rows, "row")}, {bytes(collection.bytes)}
        <br />
        {field?.dimensions && `${count(field.dimensions, "dimension")}, ${field.metric}`}
      </p>
      <Slider label="Hits" name="limit" stops={[5, 10, 20, 50, 100]} value={plan.limit} />
      <VectorControls plan={plan} onCopied={onCopied} />
    </aside>
  );
}
