"""Whether searchd gives the recall asked for: under filters, after deletes and during writes."""

import itertools
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import server
from exact import Ids, nearest
from measure import Searches, measure
from rawhttp import Connection, Response
from results import Result
from server import Body, Rest, Searchd, encoded, search_body
from suites import attempt
from workload import Dataset, Job, write_parquet

ENGINES = ["searchd"]
DATASETS = ["fashion", "minilm", "wordllama"]
KS = [10, 100]

TARGETS = (0.9, 0.95, 0.99)
SHARES = (0.001, 0.01, 0.1, 0.5)
COLLECTION = "collection"
IDLE, BUSY = "latency, idle", "latency, under upserts"
FILTER_ALONE = "the filter alone"
UPSERTS_PER_SECOND = 1_000
UPSERT_BATCH = 10
LATENCY_PASSES = 10
AXIS_SAMPLE_ROWS = 20_000

Rows = NDArray[np.intp]


def run(job: Job) -> Iterator[Result]:
    """Loads a default collection and takes it through each case in turn."""
    with server.start(job.scratch) as db:
        trial = Trial(job, db)
        steps = {
            "unfiltered": trial.unfiltered,
            "random filter": trial.random_filters,
            "opposed filter": trial.opposed_filters,
            "latency": trial.latency,
            "half deleted, half rewritten": trial.deletion,
        }
        for name, step in steps.items():
            if job.wants(name):
                yield from attempt("", step())


class Trial:
    """A collection whose rows have two ranks to filter on.

    lottery is a random order, and position the order along the first principal axis.
    """

    def __init__(self, job: Job, db: Searchd) -> None:
        self._job, self._db = job, db
        self._data = data = job.data()
        axis = _principal_axis(data)
        projections = data.base @ axis
        self._queries_high = data.queries @ axis > np.median(projections)
        self._lottery = np.random.default_rng(1).permutation(data.rows)
        self._position = np.argsort(np.argsort(projections))
        self._rest = Rest(db.connection, COLLECTION)
        self._rest.create(data, "lottery", "position")
        self._write(np.arange(data.rows))
        db.optimize(COLLECTION)

    def unfiltered(self) -> Iterator[Result]:
        """Searches every row, and then scans them, which a filtered search must not exceed."""
        yield from self._at_targets("unfiltered", self._data.truth)
        yield from self._at_targets("unfiltered, scanned", self._data.truth, graph=False)
        yield from self._at_targets("unfiltered, exact", self._data.truth, targets=[1])

    def random_filters(self) -> Iterator[Result]:
        """Searches random shares of the rows."""
        for share in SHARES:
            kept = int(share * self._data.rows)
            truth = self._truth(np.flatnonzero(self._lottery < kept))
            conditions = [f"lottery < {kept}"] * len(truth)
            yield from self._at_targets(f"random filter keeping {share:.1%}", truth, conditions)

    def opposed_filters(self) -> Iterator[Result]:
        """Searches the rows at the end of the principal axis that is far from each query."""
        for share in SHARES:
            kept = int(share * self._data.rows)
            top = self._data.rows - kept
            low_end = self._truth(np.flatnonzero(self._position < kept))
            high_end = self._truth(np.flatnonzero(self._position >= top))
            truth = np.where(self._queries_high[:, None], low_end, high_end)
            conditions = [
                f"position < {kept}" if high else f"position >= {top}"
                for high in self._queries_high
            ]
            yield from self._at_targets(f"opposed filter keeping {share:.1%}", truth, conditions)

    def deletion(self) -> Iterator[Result]:
        """Searches straight after deleting half the rows, and again after writing them back."""
        half = self._data.rows // 2
        truth = self._truth(np.flatnonzero(self._lottery >= half))
        self._db.execute(f"DELETE FROM {COLLECTION} WHERE lottery < {half}")
        yield from self._at_targets("half deleted", truth)
        self._write(np.flatnonzero(self._lottery < half))
        yield from self._at_targets("half rewritten", self._data.truth)
        self._db.optimize(COLLECTION)
        yield from self._at_targets("half rewritten, merged", self._data.truth)

    def latency(self) -> Iterator[Result]:
        """Times default searches alone, then while another connection replaces rows."""
        k = min(self._job.ks)
        once = self._rest.searches([search_body(query, k) for query in self._data.queries])
        searches = Searches(list(once.calls) * LATENCY_PASSES, once.decode)
        truth = np.tile(self._data.truth, (LATENCY_PASSES, 1))
        seconds = 5 * self._job.seconds
        yield replace(measure(searches, truth, k, seconds), case=IDLE)

        stop = threading.Event()
        with closing(Connection(self._db.port)) as connection, ThreadPoolExecutor(1) as pool:
            upserts = self._upserts(Rest(connection, COLLECTION), int(seconds * UPSERTS_PER_SECOND))
            rate = pool.submit(_pace, upserts, stop)
            try:
                result = measure(searches, truth, k, seconds)
            finally:
                stop.set()
            yield replace(result, case=BUSY, config=f"{rate.result():.0f} upserts/s")
        self._db.optimize(COLLECTION)

    def _at_targets(
        self,
        case: str,
        truth: Ids,
        where: list[str] | None = None,
        targets: Sequence[float] = TARGETS,
        graph: bool = True,
    ) -> Iterator[Result]:
        filters = [{"where": condition} for condition in where] if where else [{}] * len(truth)
        if where:
            yield replace(self._filter_alone(where, truth), case=case, config=FILTER_ALONE)
        for k, target in itertools.product(self._job.ks, targets):
            bodies = [
                search_body(query, k, recall=target, graph=graph, **options)
                for query, options in zip(self._data.queries, filters, strict=True)
            ]
            result = measure(self._rest.searches(bodies), truth, k, None)
            yield replace(result, case=case, config=f"recall={target}")

    def _filter_alone(self, where: list[str], truth: Ids) -> Result:
        """Times counting the rows that pass, less a request that reads no row."""

        def p50(conditions: list[str]) -> float:
            counts = [f"SELECT count(), 0 FROM {COLLECTION} WHERE {c}" for c in conditions]
            return measure(self._db.searches(counts), truth, 1, None).p50_ms or 0

        return Result(k=min(self._job.ks), p50_ms=p50(where) - p50(["1"] * len(where)))

    def _truth(self, rows: Rows) -> Ids:
        """Returns each query's nearest among rows, padded with -1."""
        data, k = self._data, max(self._job.ks)
        found = rows[nearest(data.base[rows], data.queries, data.metric, k)].astype(np.int32)
        return np.pad(found, ((0, 0), (0, k - found.shape[1])), constant_values=-1)

    def _write(self, rows: Rows) -> None:
        path = self._job.scratch / "rows.parquet"
        write_parquet(path, rows, self._data.base, lottery=self._lottery, position=self._position)
        self._db.load(COLLECTION, path)

    def _upserts(self, rest: Rest, rows: int) -> list[Callable[[], Response]]:
        """Prepares writes of random rows as they are, so that the true neighbours stay the same."""
        documents = [self._document(row) for row in self._lottery[: max(rows, 1)].tolist()]
        return [
            rest.prepare("/documents", {"documents": documents[start : start + UPSERT_BATCH]})
            for start in range(0, len(documents), UPSERT_BATCH)
        ]

    def _document(self, row: int) -> Body:
        ranks = {"lottery": int(self._lottery[row]), "position": int(self._position[row])}
        return {"id": row, "v": encoded(self._data.base[row]), **ranks}


def _principal_axis(data: Dataset) -> NDArray[np.float32]:
    _, axes = np.linalg.eigh(np.cov(data.base[:AXIS_SAMPLE_ROWS], rowvar=False))
    return axes[:, -1].astype(np.float32)


def _pace(upserts: list[Callable[[], Response]], stop: threading.Event) -> float:
    """Sends upserts on schedule until stopped, and returns the rows per second achieved."""
    start, rows = time.perf_counter(), 0
    for upsert in itertools.cycle(upserts):
        upsert()
        rows += UPSERT_BATCH
        if stop.wait(start + rows / UPSERTS_PER_SECOND - time.perf_counter()):
            break
    return rows / (time.perf_counter() - start)
