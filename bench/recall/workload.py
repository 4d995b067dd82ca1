"""What one engine is asked to do: a data set and the run's options."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

import cache
from exact import Ids, Vectors, nearest

FORMAT_VERSION = 1
NEIGHBOURS = 100
ROW_GROUP_ROWS = 16_384


class Dataset:
    """A data set in the cache. A row's id is its position in base."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = cache.ROOT / name
        if not self.exists(name):
            raise FileNotFoundError(f"no data set in {self.folder}: run bench/recall/datasets.py")
        self.metric: str = json.loads((self.folder / "meta.json").read_text())["metric"]
        self.base: Vectors = np.load(self.folder / "base.npy", mmap_mode="r")
        self.queries: Vectors = np.load(self.folder / "queries.npy")
        self.truth: Ids = np.load(self.folder / "truth.npy")
        self.rows, self.dimensions = self.base.shape

    @staticmethod
    def exists(name: str) -> bool:
        """Tells whether the cache holds a complete data set of this name."""
        return (cache.ROOT / name / "meta.json").exists()

    @staticmethod
    def save(name: str, base: Vectors, queries: Vectors, metric: str) -> None:
        """Writes a data set and its true neighbours; meta.json comes last and marks it complete."""
        folder = cache.ROOT / name
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "base.npy", base)
        np.save(folder / "queries.npy", queries)
        np.save(folder / "truth.npy", nearest(base, queries, metric, NEIGHBOURS))
        write_parquet(folder / "base.parquet", np.arange(len(base)), base)
        rows, dimensions = base.shape
        meta = {"version": FORMAT_VERSION, "metric": metric, "rows": rows, "dimensions": dimensions}
        (folder / "meta.json").write_text(json.dumps(meta) + "\n")

    def head(self, rows: int) -> "Dataset":
        """Returns the first rows as a data set of their own."""
        name = f"{self.name}-{rows}"
        if not self.exists(name):
            self.save(name, self.base[:rows], self.queries, self.metric)
        return Dataset(name)


def write_parquet(
    path: Path, ids: NDArray[np.intp], base: Vectors, **more: NDArray[np.intp]
) -> None:
    """Writes the given rows as the columns id, v and any more, with Parquet's usual Snappy."""
    numbers = [(name, pa.uint64()) for name in more]
    schema = pa.schema([("id", pa.uint64()), ("v", pa.list_(pa.float32())), *numbers])
    with pq.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for start in range(0, len(ids), ROW_GROUP_ROWS):
            rows = ids[start : start + ROW_GROUP_ROWS]
            vectors = pa.FixedSizeListArray.from_arrays(base[rows].ravel(), base.shape[1])
            columns = {"id": rows, "v": vectors} | {name: more[name][rows] for name in more}
            writer.write_table(pa.table(columns).cast(schema))


@dataclass(frozen=True)
class Job:
    """One engine's part of one suite on one data set."""

    suite: str
    dataset: str
    engine: str
    ks: list[int]
    queries: int
    seconds: float
    cases: str
    scratch: Path

    def data(self) -> Dataset:
        """Opens the data set, with only as many queries as were asked for."""
        data = Dataset(self.dataset)
        data.queries, data.truth = data.queries[: self.queries], data.truth[: self.queries]
        return data

    def wants(self, case: str) -> bool:
        """Tells whether the run includes a case."""
        return re.search(self.cases, case) is not None
