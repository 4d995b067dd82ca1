"""searchd and ClickHouse side by side, and what counts as the same answer."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from sql_answers import same_row

import server
from database import Database
from peers import clickhouse
from rawhttp import Connection, HTTPError

_ERROR_NAME = re.compile(r"\(([A-Z][A-Z_0-9]+)\)")
_REFUSALS = ("NOT_IMPLEMENTED", "UNKNOWN_FUNCTION", "UNKNOWN_SETTING", "UNKNOWN_STORAGE")
SECONDS = 5  # for one statement


class Verdict(Enum):
    """How searchd's answer compares with that of ClickHouse."""

    AGREES = "agree"
    REFUSED = "refused by name"
    FAILED = "failed with another error"
    WRONG = "wrong"
    INVALID = "rejected by ClickHouse"


@dataclass(frozen=True)
class Outcome:
    """A verdict, with both answers or errors."""

    verdict: Verdict
    ours: str = ""
    theirs: str = ""

    def __str__(self) -> str:
        ours, theirs = self.ours.splitlines(), self.theirs.splitlines()
        rows = zip([*ours, "(no row)"], [*theirs, "(no row)"], strict=False)
        mine, other = next(((a, b) for a, b in rows if not same_row(a, b)), ("", ""))
        return f"  searchd:    {mine[:200]}\n  ClickHouse: {other[:200]}"


@dataclass(frozen=True)
class Pair:
    """Two running databases."""

    ours: server.Searchd
    theirs: Database

    def compare(self, sql: str, ordered: bool, their_sql: str = "") -> Outcome:
        """Runs a statement on both. Unless ordered, rows may come in any order."""
        their_sql = their_sql or sql
        outcome = self._compare(sql, their_sql, ordered)
        if outcome.verdict is Verdict.WRONG and "varPop(" in sql:
            # ClickHouse's subtracts sums of squares, which leaves noise where the answer is 0.
            return self._compare(sql, their_sql.replace("varPop(", "varPopStable("), ordered)
        return outcome

    def _compare(self, sql: str, their_sql: str, ordered: bool) -> Outcome:
        try:
            theirs = _rows(self.theirs.execute(their_sql), ordered)
        except (RuntimeError, UnicodeDecodeError) as error:  # a message may quote any bytes
            self.theirs.execute("SELECT 1")  # rows sent before the error would join the next answer
            return Outcome(Verdict.INVALID, theirs=str(error))
        path = f"/?max_execution_time={SECONDS}"
        request = self.ours.connection.request("POST", path, sql, "text/plain")
        try:
            ours = _rows(self.ours.connection.send(request).body, ordered)
        except (HTTPError, ConnectionError) as error:
            self.ours.connection.close()  # an error ends the connection
            self.ours.connection = Connection(self.ours.port)
            refused = any(name in _REFUSALS for name in _ERROR_NAME.findall(str(error)))
            return Outcome(Verdict.REFUSED if refused else Verdict.FAILED, str(error), theirs)
        rows = ours.split("\n"), theirs.split("\n")
        same = len(rows[0]) == len(rows[1]) and all(map(same_row, *rows))
        return Outcome(Verdict.AGREES if same else Verdict.WRONG, ours, theirs)

    def execute(self, sql: str) -> None:
        """Runs a statement that both must accept."""
        self.ours.execute(sql)
        self.theirs.execute(sql)


@contextmanager
def start() -> Iterator[Pair]:
    """Builds searchd, and opens an empty database in each engine."""
    with (
        tempfile.TemporaryDirectory() as first,
        tempfile.TemporaryDirectory() as second,
        server.start(Path(first)) as ours,
        clickhouse.start(Path(second)) as theirs,
    ):
        theirs.execute("SET max_threads = 1, session_timezone = 'UTC', compile_expressions = 0")
        # This rewrite turns sum(x / 4) into sum(x) / 4, which is another number for a Decimal.
        theirs.execute("SET optimize_arithmetic_operations_in_aggregate_functions = 0")
        # Once it has swapped the sides, an ANY or SEMI join on an OR repeats rows.
        theirs.execute("SET query_plan_join_swap_table = 'false'")
        theirs.execute(f"SET max_execution_time = {SECONDS}")
        yield Pair(ours, theirs)


def _rows(answer: bytes, ordered: bool) -> str:
    rows = answer.decode(errors="backslashreplace").split("\n")[:-1]
    return "".join(row + "\n" for row in (rows if ordered else sorted(rows)))
