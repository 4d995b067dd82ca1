import type { JSX } from "preact";
import { Failure } from "../shell/Failure";
import { bytes, count, duration } from "../shell/units";
import { modifier } from "../shell/useKeys";
import { Grid } from "./Grid";
import type { Look } from "./look";
import type { Result } from "./result";

function outcomeOf(result: Result, running: boolean): string {
  if (running) return "Running";
  if (result.error) return "Failed";
  if (result.stopped) return "Stopped";
  return result.truncated ? "Stopped at the most that a page holds" : "Done";
}

function Status({ result, running }: { result: Result; running: boolean }): JSX.Element {
  const { read_rows, read_bytes = 0, total_rows_to_read, written_rows } = result.progress;
  const facts = [
    result.step,
    result.columns.length > 0 && count(result.rows.length, "row"),
    duration(result.ms),
    Number(read_rows) > 0 && `read ${count(Number(read_rows), "row")}, ${bytes(Number(read_bytes))}`,
    Number(written_rows) > 0 && `wrote ${count(Number(written_rows), "row")}`,
  ];
  const share = Number(read_rows) / Number(total_rows_to_read);
  return (
    <footer class="status">
      <strong role="status">{outcomeOf(result, running)}</strong>
      {facts.map((fact) => fact && <span>{fact}</span>)}
      {running &&
        (share <= 1 ? <progress key="known" aria-label="Progress" value={share} /> : <progress key="unknown" aria-label="Progress" />)}
    </footer>
  );
}

interface Props {
  result?: Result;
  running: boolean;
  looks: Record<string, Look>;
  onLooks: (looks: Record<string, Look>) => void;
}

export function Results({ result, running, looks, onLooks }: Props): JSX.Element {
  if (!result) {
    return (
      <section class="results" aria-label="Results">
        <p class="empty">
          <span>
            <kbd>{modifier} ↵</kbd> runs the statement at the cursor, and <kbd>Ctrl Space</kbd> completes.
          </span>
        </p>
      </section>
    );
  }
  const hasGrid = result.columns.length > 0 && (!result.error || result.rows.length > 0);
  return (
    <section class="results" aria-label="Results">
      <Failure message={result.error} />
      {hasGrid && <Grid key={result.started} answer={result} looks={looks} onLooks={onLooks} />}
      {result.text !== undefined && (
        <pre class="scroller" tabIndex={0}>
          {result.text}
        </pre>
      )}
      <Status result={result} running={running} />
    </section>
  );
}
