"""Opens each engine on a suite's tables, which stay loaded in the cache between runs."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sql_suite import Table

import cache
import server
from database import Database
from measure import Searches
from resources import CORES


class DuckDB(Database):
    """DuckDB, embedded in this process."""

    def __init__(self, file: Path) -> None:
        import duckdb

        self.pid = os.getpid()
        self._connection = duckdb.connect(file, config={"threads": len(CORES)})

    def execute(self, sql: str) -> bytes:
        rows = self._connection.execute(sql).fetchall()
        cells = (("\\N" if cell is None else str(cell) for cell in row) for row in rows)
        return "".join("\t".join(row) + "\n" for row in cells).encode()

    def load(self, table: str, parquet: Path) -> None:
        self._connection.read_parquet(str(parquet)).create(table)
        self.execute("CHECKPOINT")

    def searches(self, statements: list[str]) -> Searches[Any]:
        raise NotImplementedError("DuckDB is no peer for vector search")

    def close(self) -> None:
        """Closes the database's file."""
        self._connection.close()


@contextmanager
def loaded(engine: str, tables: Sequence[Table], reload: bool) -> Iterator[Database]:
    """Starts an engine that holds the tables, each merged into one part."""
    # Each checkout has its own, since another may store tables differently, or be running.
    digest = hashlib.sha256(repr(list(tables)).encode()).hexdigest()[:12]
    folder = cache.ROOT / "sql" / cache.REPOSITORY.name / f"{engine}-{digest}"
    complete = folder / "complete"
    if reload or not complete.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with _start(engine, folder) as database:
            for table in tables:
                _load(database, table)
        complete.touch()
    with _start(engine, folder) as database:
        yield database


def stored_bytes(database: Database) -> int:
    """Returns the size of all tables on disk."""
    if isinstance(database, DuckDB):
        return int(
            database.execute("SELECT max(used_blocks * block_size) FROM pragma_database_size()")
        )
    return int(database.execute("SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))


def _load(database: Database, table: Table) -> None:
    if isinstance(database, DuckDB):
        database.load(table.name, table.parquet)
        return
    database.execute(f"CREATE TABLE {table.name} {table.definition}")
    database.load(table.name, table.parquet)
    database.optimize(table.name)


@contextmanager
def _start(engine: str, folder: Path) -> Iterator[Database]:
    if engine == "searchd":
        with server.start(folder) as ours:
            yield ours
    elif engine == "duckdb":
        with closing(DuckDB(folder / "data.duckdb")) as duck:
            yield duck
    else:
        from peers import clickhouse  # only here, to keep it out of the others' memory

        with clickhouse.start(folder) as theirs:
            theirs.execute("SET use_query_cache = 0, use_query_condition_cache = 0")
            theirs.execute("SET session_timezone = 'UTC'")
            yield theirs
