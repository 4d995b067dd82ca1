"""Exact scans and QBit scans at each precision: the same SQL on searchd and ClickHouse."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

import database
from database import PLAIN, PLAIN_COLUMN, Database, literals, nearest_sql
from exact import Vectors
from measure import measure
from results import Result
from suites import attempt
from workload import Dataset, Job, write_parquet

ENGINES = list(database.DRIVERS)
DATASETS = ["minilm", "synthetic768"]
KS = [10]


@dataclass(frozen=True)
class Table:
    """One way to store the vectors, and each case's distance, where {} stands for a query."""

    name: str
    cases: dict[str, str]
    queries: list[str]
    column: str = ""
    value: str = "v"


def run(job: Job) -> Iterator[Result]:
    """Loads the data once, then fills, searches and drops one table at a time."""
    data = job.data()
    if data.metric != "cosine":
        raise NotImplementedError("the Int8 quantizer needs vectors of unit length")
    with database.start(job) as db:
        yield db.load_plain(data)
        db.optimize(PLAIN)
        for table in _tables(data, _rotated_queries(job, data, db)):
            if cases := list(filter(job.wants, table.cases)):
                yield from attempt(cases[0], _search(job, data, db, table, cases))


def _scaled(dimensions: int) -> str:
    """Returns SQL that turns the unit vector v into elements near N(0, 1), for the quantizer."""
    return f"randomHadamardTransform(v) * sqrt({dimensions})"


def _rotated_queries(job: Job, data: Dataset, db: Database) -> Vectors:
    """Rotates the queries ahead: inside a search, ClickHouse takes milliseconds over that."""
    path = job.scratch / "queries.parquet"
    write_parquet(path, np.arange(len(data.queries)), data.queries)
    db.create("queries", PLAIN_COLUMN)
    db.load("queries", path)
    rows = db.execute(f"SELECT {_scaled(data.dimensions)} FROM queries ORDER BY id")
    return np.array([json.loads(row) for row in rows.splitlines()], np.float32)


def _tables(data: Dataset, rotated: Vectors) -> list[Table]:
    d, half = data.dimensions, data.dimensions // 2
    codes = f"quantizeBFloat16ToInt8(CAST({_scaled(d)} AS Array(BFloat16)))"
    transposed, quantized = "cosineDistanceTransposed", "cosineDistanceTransposedQuantized"
    bfloat16 = {f"BFloat16 at {p}": f"{transposed}(v, {{}}, {p})" for p in (16, 10, 8)}
    int8 = {f"Int8 at {p}": f"{quantized}(v, {{}}, {p})" for p in (8, 4, 2, 1)}
    strided = {"Int8 strided, half the dimensions": f"{quantized}(v, {{}}, 8, {half})"}
    queries = literals(data.queries)
    # ClickHouse cuts a reference to the element type and searchd does not, so both get it cut.
    halves = literals((data.queries.view(np.uint32) & 0xFFFF0000).view(np.float32))
    return [
        Table(PLAIN, {"Float32 exact": "cosineDistance(v, {})"}, queries),
        Table("qbit_bfloat16", bfloat16, halves, f"v QBit(BFloat16, {d})"),
        Table("qbit_int8", int8, literals(rotated), f"v QBit(Int8, {d})", codes),
        Table(
            "qbit_strided",
            strided,
            literals(rotated[:, :half]),
            f"v QBit(Int8, {d}, {half})",
            codes,
        ),
    ]


def _search(
    job: Job, data: Dataset, db: Database, table: Table, cases: list[str]
) -> Iterator[Result]:
    filled = db.derived(table.name, table.column, table.value) if table.column else nullcontext()
    with filled as seconds:
        for case in cases:
            for k in job.ks:
                distances = map(table.cases[case].format, table.queries)
                statements = [nearest_sql(table.name, distance, k) for distance in distances]
                result = measure(db.searches(statements), data.truth, k, job.seconds)
                yield db.labelled(result, case, "", seconds)
