"""Runs searchd's text index, tantivy and Lucene side by side, and prints tables of the results."""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from tabulate import tabulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import text_drivers
import text_queries
from text_drivers import Run
from text_queries import TASKS

import cache

# The peers round the lengths of rows above about 40 tokens, which moves their scores a little.
SCORE_TOLERANCE = 0.1


def main() -> int:
    """Returns 1 if searchd failed, or a peer's answers differ from its own."""
    options = _options()
    table = pq.read_table(cache.ROOT / options.dataset / "passages.parquet", columns=["text"])
    passages: list[str] = table["text"][: options.rows].to_pylist()
    queries = text_queries.draw(passages, options.queries)
    lines = [" ".join([task, *words]) for task in TASKS for words in queries]
    runs: dict[str, Run] = {}
    with tempfile.TemporaryDirectory() as scratch:
        files = Path(scratch, "passages.txt"), Path(scratch, "queries.txt")
        for file, contents in zip(files, (passages, lines), strict=True):
            file.write_text("\n".join(contents) + "\n")
        for engine in ["searchd", *options.peers]:
            try:
                runs[engine] = text_drivers.run(engine, *files, options.seconds)
            except (OSError, subprocess.CalledProcessError) as error:
                print(f"{engine} did not run: {error}", file=sys.stderr)
                if engine == "searchd":
                    return 1
    report = f"{len(passages):,} passages, {len(queries)} queries, one thread.\n\n"
    report += f"{_index_table(runs)}\n\n{_query_table(runs, len(queries))}\n"
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "text.md").write_text(report)
    print(report)
    differences = _differences(runs, lines)
    print("\n".join(differences) or f"Counts and best scores agree: {', '.join(runs)}.")
    return int(bool(differences))


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    peers = [engine for engine in text_drivers.COMMANDS if engine != "searchd"]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--dataset", default="wordllama", help="one that has passages")
    parser.add_argument("--rows", type=int, help="use only this many passages")
    parser.add_argument("--queries", type=int, default=400)
    parser.add_argument("--seconds", type=float, default=30, help="of queries, for each library")
    parser.add_argument("--out", type=Path, default=cache.ROOT / "results")
    return parser.parse_args()


def _index_table(runs: dict[str, Run]) -> str:
    ours = runs["searchd"]
    rows = [
        (
            engine,
            run.index_seconds,
            run.index_seconds / ours.index_seconds,
            run.index_bytes / 1e6,
            run.index_bytes / ours.index_bytes,
        )
        for engine, run in runs.items()
    ]
    headers = ("Library", "Indexing, s", "/ searchd", "Size, MB", "/ searchd")
    return tabulate(rows, headers, tablefmt="github", floatfmt=".2f")


def _query_table(runs: dict[str, Run], queries: int) -> str:
    rows = []
    for i, task in enumerate(TASKS):
        figures = {}
        for engine, run in runs.items():
            micros = [answer.micros for answer in run.answers[i * queries : (i + 1) * queries]]
            figures[engine] = np.array([np.mean(micros), *np.percentile(micros, [50, 99])])
            rows.append((task, engine, *figures[engine], *figures[engine] / figures["searchd"]))
    columns = ("Mean", "p50", "p99")
    headers = ("Task", "Library", *(f"{c}, µs" for c in columns))
    ratios = (f"{c} / searchd" for c in columns)
    return tabulate(rows, (*headers, *ratios), tablefmt="github", floatfmt=".1f")


def _differences(runs: dict[str, Run], lines: list[str]) -> list[str]:
    return [
        f"{line}: searchd gives {ours}, and {engine} {theirs}"
        for engine, run in runs.items()
        for line, ours, theirs in zip(lines, runs["searchd"].answers, run.answers, strict=True)
        if ours.found != theirs.found
        or not math.isclose(ours.best, theirs.best, rel_tol=SCORE_TOLERANCE)
    ]


if __name__ == "__main__":
    sys.exit(main())
