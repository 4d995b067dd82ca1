"""Quantized codecs and the similarity index against ClickHouse's, and REST at its defaults."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import database
from database import Database, literals, nearest_sql
from measure import measure, saturated, timed
from results import Result
from server import Rest, Searchd, search_body
from suites import attempt
from workload import Dataset, Job

ENGINES = list(database.DRIVERS)
DATASETS = ["fashion", "minilm", "wordllama"]
KS = [10, 100]
BATCH_SIZE = 100
TARGETS = (0.9, 0.95, 0.99)  # the last is the default
DISTANCES = {"cosine": "cosineDistance", "l2": "L2Distance"}
SWEEPS = {
    "searchd": [f"vector_search_recall = {target}" for target in TARGETS],
    "clickhouse": [f"vector_search_index_fetch_multiplier = {n}" for n in (1, 2, 4, 10, 30, 100)],
}


@dataclass(frozen=True)
class Method:
    """A table's columns, and the settings to search it with, from fast to accurate."""

    case: str
    columns: str
    sweep: list[str]


def run(job: Job) -> Iterator[Result]:
    """Loads the data once, then fills, sweeps and drops one table at a time."""
    data = job.data()
    with database.start(job) as db:
        db.load_plain(data)
        db.optimize(database.PLAIN)
        for method in _methods(job.engine, data):
            if job.wants(method.case):
                yield from attempt(method.case, _sweep(job, data, db, method))
        if isinstance(db, Searchd) and job.wants("REST"):
            yield from attempt("REST", _rest(job, data, db))


def _methods(engine: str, data: Dataset) -> list[Method]:
    d = data.dimensions
    codecs = {
        "int8": f"'int8', {d}",
        "rabitq": f"'rabitq', {d}",
        "turboquant": f"'turboquant', {d}",
        "prefix": f"'prefix', {d}, {d // 2}, 'int8'",
        "product": f"'product', {d}, 8, {d // 8}",
    }
    if engine == "searchd":
        codecs["cascade"] = f"'cascade', {d}"
    index = f"INDEX graph v TYPE vector_similarity('hnsw', '{DISTANCES[data.metric]}', {d})"
    return [
        *(
            Method(case, f"v Array(Float32) CODEC(Quantized({arguments}))", SWEEPS[engine])
            for case, arguments in codecs.items()
        ),
        Method("vector_similarity", f"{database.PLAIN_COLUMN}, {index}", [""]),
    ]


def _sweep(job: Job, data: Dataset, db: Database, method: Method) -> Iterator[Result]:
    table = f"by_{method.case}"
    distances = [f"{DISTANCES[data.metric]}(v, {literal})" for literal in literals(data.queries)]
    with db.derived(table, method.columns) as seconds:
        for k in job.ks:
            recalls = []
            for setting in method.sweep:
                settings = setting and f"vector_search_use_quantized_codes = 1, {setting}"
                statements = [nearest_sql(table, distance, k, settings) for distance in distances]
                result = measure(db.searches(statements), data.truth, k, job.seconds)
                config = setting.removeprefix("vector_search_").replace(" ", "") or "default"
                yield db.labelled(replace(result, answers=[]), method.case, config, seconds)
                recalls.append(result.recall or 0)
                if saturated(recalls):
                    break


def _rest(job: Job, data: Dataset, db: Searchd) -> Iterator[Result]:
    rest = Rest(db.connection, "collection")
    rest.create(data)
    seconds = timed(lambda: db.load("collection", data.folder / "base.parquet"))[0]
    seconds += timed(lambda: db.optimize("collection"))[0]
    for k, target in itertools.product(job.ks, TARGETS):
        bodies = [search_body(query, k, recall=target) for query in data.queries]
        for case, searches in (
            ("REST", rest.searches(bodies)),
            (f"REST, batches of {BATCH_SIZE}", rest.batches(bodies, BATCH_SIZE)),
        ):
            result = measure(searches, data.truth, k, job.seconds)
            yield db.labelled(result, case, f"recall={target}", seconds)
