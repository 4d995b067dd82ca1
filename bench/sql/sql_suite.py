"""What a suite of timed queries is made of."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import cache
from database import Database

Statement = str | Callable[[Database], bytes]  # a call does what SQL text cannot, such as an upload


class Check(Enum):
    """How the answers to a query must agree."""

    ORDERED = "the same rows in the same order"
    UNORDERED = "the same rows"
    ESTIMATE = "the same rows in the same order, with numbers within 3%"
    ROW_COUNT = "as many rows, where SQL leaves open which"
    NONE = "not compared"


@dataclass(frozen=True)
class Size:
    """How much data to make. A suite heeds the measure that suits it."""

    rows: int
    scale: float


@dataclass(frozen=True)
class Table:
    """A table that every engine loads from one Parquet file."""

    name: str
    definition: str  # what follows CREATE TABLE name; DuckDB takes the file's own types
    parquet: Path


@dataclass(frozen=True)
class Query:
    """One timed statement."""

    name: str
    sql: Statement
    check: Check = Check.ORDERED
    instead: Mapping[str, Statement] = field(default_factory=dict)  # by peer
    before: Sequence[str] = ()  # run ahead of each repeat, untimed


@dataclass(frozen=True)
class Suite:
    """Queries, their tables, and what searchd is compared with.

    A peer is named after its engine: clickhouse, duckdb or searchd. More words may follow, so
    that "searchd off" is searchd again, running what each query has for it in Query.instead.
    """

    tables: Sequence[Table]
    queries: Sequence[Query]
    peers: Sequence[str] = ("clickhouse",)
    around: Callable[[], AbstractContextManager[None]] = nullcontext  # what each engine runs within


def generated(name: str, write: Callable[[Path], object]) -> Path:
    """Returns the cached folder of that name, which write fills on first use."""
    folder = cache.ROOT / "sql" / "data" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            files = Path(scratch, "files")
            files.mkdir()
            write(files)
            files.rename(folder)
    return folder
