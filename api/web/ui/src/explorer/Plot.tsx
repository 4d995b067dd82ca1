import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { hueOf } from "../shell/hues";
import { bytes, duration } from "../shell/units";

export interface Point {
  name: string;
  series: string;
  recall: number;
  ms: number;
  bytes: number;
  onPick?: () => void;
}

const frame = { width: 420, height: 240, left: 44, right: 408, top: 12, bottom: 202 };
const floors = [0.99, 0.96, 0.92, 0.8, 0.6, 0.4, 0];

/** The 1, 2 and 5 of each decade, from just below least to just above most. */
function logTicks(least: number, most: number): number[] {
  const all = Array.from({ length: 30 }, (_, index) => [1, 2, 5][index % 3]! * 10 ** (Math.floor(index / 3) - 4));
  return all.slice(
    all.findLastIndex((tick) => tick < least),
    all.findIndex((tick) => tick > most) + 1,
  );
}

/** The points that no faster one beats. */
function frontier(points: Point[]): Point[] {
  const best = points.filter((point) => !points.some((other) => other.ms < point.ms && other.recall >= point.recall));
  return best.sort((a, b) => a.ms - b.ms);
}

/** Recall against time, on a logarithmic scale. */
export function Plot({ points, current }: { points: Point[]; current?: Point }): JSX.Element {
  const [pointed, setPointed] = useState<Point>();
  const [singled, setSingled] = useState<string>();
  const timeOf = ({ ms }: Point): number => Math.max(ms, 0.001);
  const ticks = logTicks(Math.min(...points.map(timeOf)), Math.max(...points.map(timeOf)));
  const floor = floors.find((recall) => points.every((point) => point.recall >= recall))!;
  const x = (ms: number): number =>
    frame.left + ((frame.right - frame.left) * Math.log(ms / ticks[0]!)) / Math.log(ticks.at(-1)! / ticks[0]!);
  const y = (recall: number): number => frame.bottom - ((frame.bottom - frame.top) * (recall - floor)) / (1 - floor);
  const series = [...new Set(points.map((point) => point.series))];
  const styleOf = (name: string): Record<string, number> => ({
    "--hue": hueOf(series.indexOf(name)),
    opacity: singled && singled !== name ? 0.12 : 1,
  });
  const curve = (name: string): string =>
    frontier(points.filter((point) => point.series === name))
      .map((point) => `${x(timeOf(point))},${y(point.recall)}`)
      .join(" ");
  const caption = (point: Point): string =>
    `${point.name} — recall ${point.recall.toFixed(3)} in ${duration(point.ms)}, ${bytes(point.bytes)}`;
  const captioned = pointed ?? current;
  return (
    <figure class="plot">
      <svg viewBox={`0 0 ${frame.width} ${frame.height}`} role="group" aria-label="Recall against time">
        {[0, 1, 2, 3, 4]
          .map((step) => floor + ((1 - floor) * step) / 4)
          .map((recall) => (
            <g key={recall}>
              <line x1={frame.left} x2={frame.right} y1={y(recall)} y2={y(recall)} />
              <text x={frame.left - 8} y={y(recall) + 4} text-anchor="end">
                {Number(recall.toFixed(4))}
              </text>
            </g>
          ))}
        {ticks
          .filter((_, index) => ticks.length < 10 || index % 3 === 0)
          .map((tick) => (
            <text key={tick} x={x(tick)} y={frame.bottom + 17} text-anchor="middle">
              {Number(tick.toPrecision(1))}
            </text>
          ))}
        <text x={(frame.left + frame.right) / 2} y={frame.height - 4} text-anchor="middle">
          milliseconds a search
        </text>
        {series.map((name) => (
          <polyline key={name} style={styleOf(name)} points={curve(name)} />
        ))}
        {points.toReversed().map((point) => (
          <circle
            key={point.series + point.name}
            class={point === current ? "current" : undefined}
            style={styleOf(point.series)}
            cx={x(timeOf(point))}
            cy={y(point.recall)}
            r={point === current ? 6.5 : 4.5}
            role={point.onPick ? "button" : "img"}
            tabindex={0}
            aria-label={caption(point)}
            onMouseEnter={() => setPointed(point)}
            onMouseLeave={() => setPointed(undefined)}
            onFocus={() => setPointed(point)}
            onBlur={() => setPointed(undefined)}
            onClick={point.onPick}
            onKeyDown={({ key }) => key === "Enter" && point.onPick?.()}
          />
        ))}
      </svg>
      <ul class="legend">
        {series.map((name) => (
          <li key={name} style={styleOf(name)} onMouseEnter={() => setSingled(name)} onMouseLeave={() => setSingled(undefined)}>
            {name}
          </li>
        ))}
      </ul>
      <figcaption class="muted">
        {captioned ? caption(captioned) : "Point at a dot for its figures, or at a name to single it out."}
      </figcaption>
    </figure>
  );
}
