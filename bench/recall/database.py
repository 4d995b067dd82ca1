"""What the SQL suites need of a database, so that both get the same statements."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from exact import Vectors
from measure import Searches, timed
from resources import peak_growth
from results import Answer, Result
from workload import Dataset, Job

DRIVERS = {"searchd": "server", "clickhouse": "peers.clickhouse"}
PLAIN = "plain"
PLAIN_COLUMN = "v Array(Float32) CODEC(NONE)"  # compression gains nothing on dense vectors


class Database(ABC):
    """A running, empty database."""

    pid: int

    @abstractmethod
    def execute(self, sql: str) -> bytes:
        """Runs a statement and returns its rows as TabSeparated."""

    @abstractmethod
    def load(self, table: str, parquet: Path) -> None:
        """Inserts a Parquet file into an existing table."""

    @abstractmethod
    def searches(self, statements: list[str]) -> Searches[Any]:
        """Prepares statements that select an id and a distance."""

    def resident(self) -> int:
        """Returns the resident bytes of the database's process."""
        return int(psutil.Process(self.pid).memory_info().rss)

    def load_plain(self, data: Dataset) -> Result:
        """Loads the table PLAIN, from which the others are filled, and measures that."""
        self.create(PLAIN, PLAIN_COLUMN)
        parquet = data.folder / "base.parquet"
        with parquet.open("rb") as file:  # so that neither engine waits for the disk
            while file.read(1 << 20):
                pass
        # A virtual machine pays dearly for memory that it has not touched of late, and the second
        # engine would find what the first has just freed. So each starts with enough of that.
        np.ones(3 * parquet.stat().st_size, np.uint8)
        seconds, peak = timed(lambda: peak_growth(lambda: self.load(PLAIN, parquet)))
        return Result(case="Parquet load", build_s=seconds, memory_bytes=peak)

    def optimize(self, table: str) -> None:
        """Merges a table's parts and waits for its indexes."""
        self.execute(f"OPTIMIZE TABLE {table} FINAL")

    @contextmanager
    def derived(self, table: str, columns: str, value: str = "v") -> Iterator[float]:
        """Fills a table from PLAIN, yields the seconds that took, and then drops it."""
        self.create(table, columns)
        insert = f"INSERT INTO {table} SELECT id, {value} AS stored FROM {PLAIN}"
        try:
            yield timed(lambda: self.execute(insert))[0] + timed(lambda: self.optimize(table))[0]
        finally:
            self.execute(f"DROP TABLE {table}")

    def labelled(self, result: Result, case: str, config: str, build_s: float | None) -> Result:
        """Completes a search's result with what is known of its table."""
        memory = self.resident()
        return replace(result, case=case, config=config, build_s=build_s, memory_bytes=memory)

    def create(self, table: str, columns: str) -> None:
        """Creates a table of id and the given columns."""
        self.execute(f"CREATE TABLE {table} (id UInt64, {columns}) ENGINE = MergeTree ORDER BY id")


def start(job: Job) -> AbstractContextManager[Database]:
    """Starts the job's database in its scratch folder."""
    driver = importlib.import_module(DRIVERS[job.engine])
    running: AbstractContextManager[Database] = driver.start(job.scratch)
    return running


def literals(vectors: Vectors) -> list[str]:
    """Returns each vector as a SQL array."""
    return [f"[{','.join(vector.astype(str))}]" for vector in vectors]


def nearest_sql(table: str, distance: str, k: int, settings: str = "") -> str:
    """Returns the statement that selects the k rows at the least distance."""
    tail = f" SETTINGS {settings}" if settings else ""
    return f"SELECT id, {distance} AS distance FROM {table} ORDER BY distance LIMIT {k}{tail}"


def parse_answer(tsv: bytes, bytes_read: int) -> Answer:
    """Reads the rows that nearest_sql selects."""
    cells = tsv.split()
    return Answer(
        [int(cell) for cell in cells[::2]], [float(cell) for cell in cells[1::2]], bytes_read
    )
