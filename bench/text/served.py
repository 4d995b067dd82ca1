"""Times phrase searches through HTTP against ClickHouse and a scan, and hybrid search by halves."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from tabulate import tabulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import text_queries

import cache
import server
from database import Database
from measure import timed
from peers import clickhouse
from workload import Dataset

INDEX = "text(tokenizer = splitByNonAlpha, preprocessor = lower(text), support_phrase_search = 1)"
COUNT = "SELECT count() FROM passages WHERE hasPhrase(text, '{0}')"
FIRST = "SELECT id FROM passages WHERE hasPhrase(text, '{0}') ORDER BY id LIMIT 10"
BEST = (
    "SELECT id FROM passages WHERE textMatch(text, '\"{0}\"') "
    "ORDER BY bm25(text, '\"{0}\"') DESC LIMIT 10"
)
SCAN_QUERIES = 10
BRANCH_DEPTH = 100

Row = tuple[str, str, float, float]


def main() -> None:
    """Prints both tables, and leaves them beside the other results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=400)
    parser.add_argument("--out", type=Path, default=cache.ROOT / "results")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        rows = _phrases(Path(scratch), options.queries) + _hybrid(Path(scratch), options.queries)
    report = tabulate(rows, ("Search", "By", "Mean, ms", "p99, ms"), "github", floatfmt=".3f")
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "text-served.md").write_text(report + "\n")
    print(report)


def _passages(dataset: str, queries: int) -> tuple[Any, list[str]]:
    texts = pq.read_table(cache.ROOT / dataset / "passages.parquet", columns=["text"])["text"]
    table = pa.table({"id": np.arange(len(texts), dtype=np.uint64), "text": texts})
    return table, [" ".join(words) for words in text_queries.draw(texts.to_pylist(), queries)]


def _time(search: str, by: str, calls: Sequence[Callable[[], object]]) -> Row:
    """Times the second of two passes."""
    for call in calls:
        call()
    millis = [1e3 * timed(call)[0] for call in calls]
    return search, by, float(np.mean(millis)), float(np.percentile(millis, 99))


def _phrases(scratch: Path, queries: int) -> list[Row]:
    table, phrases = _passages("wordllama", queries)
    path = scratch / "passages.parquet"
    pq.write_table(table, path)
    rows: list[Row] = []

    def measure(db: Database, by: str, tasks: dict[str, str], asked: list[str]) -> None:
        for task, sql in tasks.items():
            rows.append(_time(task, by, db.searches([sql.format(p) for p in asked]).calls))

    def fill(db: Database, settings: str) -> None:
        columns = f"id UInt64, text String, INDEX words text TYPE {INDEX}"
        db.execute(f"CREATE TABLE passages ({columns}) ENGINE = MergeTree ORDER BY id {settings}")
        db.load("passages", path)
        db.optimize("passages")

    tasks = {"Phrase count": COUNT, "Phrase, first 10": FIRST}
    scans = {task: f"{sql} SETTINGS use_skip_indexes = 0" for task, sql in tasks.items()}
    (scratch / "phrases").mkdir()
    with server.start(scratch / "phrases") as ours:
        fill(ours, "")
        measure(ours, "searchd", {**tasks, "Phrase, best 10": BEST}, phrases)
        measure(ours, "searchd's scan", scans, phrases[:SCAN_QUERIES])
        counts = [ours.execute(COUNT.format(phrase)) for phrase in phrases]
    with clickhouse.start(scratch) as theirs:
        theirs.execute("SET use_query_condition_cache = 0")  # it remembers results
        fill(theirs, "SETTINGS allow_experimental_text_index_phrase_search = 1")
        measure(theirs, "ClickHouse", tasks, phrases)
        if counts != [theirs.execute(COUNT.format(phrase)) for phrase in phrases]:
            sys.exit("ClickHouse counts some phrase differently")
    return sorted(rows, key=lambda row: row[0])


def _hybrid(scratch: Path, queries: int) -> list[Row]:
    """Each half alone is asked for as many hits as the fusion takes from it."""
    data = Dataset("minilm")
    table, phrases = _passages("minilm", queries)
    vectors = pa.FixedSizeListArray.from_arrays(np.ravel(data.base), data.dimensions)
    pq.write_table(table.append_column("v", vectors), scratch / "hybrid.parquet")
    with server.start(scratch) as db:
        rest = server.Rest(db.connection, "hybrid")
        vector = {"type": "vector", "dimensions": data.dimensions}
        fields = {"id": {"type": "uint64"}, "text": {"type": "text"}, "v": vector}
        rest.prepare("", {"fields": fields}, "PUT")()
        db.load("hybrid", scratch / "hybrid.parquet")
        db.optimize("hybrid")
        pairs = list(zip(data.queries, phrases, strict=False))
        bodies: dict[str, list[server.Body]] = {
            "vector half": [server.search_body(v, BRANCH_DEPTH) for v, _ in pairs],
            "text half": [{"text": t, "limit": BRANCH_DEPTH, "select": []} for _, t in pairs],
            "both, fused": [server.search_body(v, 10, text=t) for v, t in pairs],
        }
        return [_time("Hybrid", by, rest.searches(some).calls) for by, some in bodies.items()]


if __name__ == "__main__":
    main()
