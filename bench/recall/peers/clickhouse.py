"""ClickHouse, embedded in this process by chDB, so that it pays nothing for HTTP."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from chdb.session import Session

from database import Database, parse_answer
from measure import Searches
from resources import CORES


class ClickHouse(Database):
    """One chDB session."""

    def __init__(self, session: Session) -> None:
        self.pid = os.getpid()
        self._query = session.query
        self.execute(f"SET allow_experimental_codecs = 1, max_threads = {len(CORES)}")
        self.execute(f"SET max_insert_threads = {len(CORES)}")
        self.execute("SET materialize_skip_indexes_on_insert = 0")  # built once, by the merge

    def execute(self, sql: str) -> bytes:
        return bytes(self._query(sql, "TabSeparated").bytes())

    def load(self, table: str, parquet: Path) -> None:
        quoted = str(parquet).replace("\\", "\\\\").replace("'", "\\'")
        self.execute(f"INSERT INTO {table} SELECT * FROM file('{quoted}')")

    def searches(self, statements: list[str]) -> Searches[Any]:
        calls = [partial(self._query, sql, "TabSeparated") for sql in statements]
        return Searches(calls, lambda r: [parse_answer(r.bytes(), r.storage_bytes_read())])


@contextmanager
def start(scratch: Path) -> Iterator[ClickHouse]:
    """Opens an empty database in scratch."""
    with closing(Session(str(scratch / "data"))) as session:
        yield ClickHouse(session)
