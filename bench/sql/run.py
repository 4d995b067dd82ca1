"""Times suites of SQL queries on searchd and its peers, and checks that the answers agree."""

import argparse
import importlib
import math
import multiprocessing
import pkgutil
import re
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from tabulate import tabulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import sql_engines
import timings
from sql_answers import difference
from sql_suite import Query, Size, Suite

from database import Database
from rawhttp import HTTPError

OURS = "searchd"


@dataclass(frozen=True)
class Timing:
    """The least wall and CPU seconds of a query's repeats, and the process's peak bytes."""

    wall: float
    cpu: float
    memory: float
    mapped: float  # the part of memory that is files, which the kernel can drop
    answer: bytes = b""
    error: str = ""


@dataclass(frozen=True)
class Run:
    """What one engine did with a suite."""

    timings: list[Timing]
    stored_bytes: int


def main() -> int:
    """Returns 1 if a query fails or answers differ."""
    names = [module.name for module in pkgutil.iter_modules(timings.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=names, default=names)
    parser.add_argument("--rows", type=int, default=10_000_000, help="of single-table suites")
    parser.add_argument("--scale", type=float, default=1.0, help="TPC-H's scale factor")
    parser.add_argument("--only", default="", help="a regular expression for names of queries")
    parser.add_argument("--peers", nargs="*", help="run only these of a suite's peers")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--reload", action="store_true", help="load searchd's tables afresh")
    options = parser.parse_args()
    faults = 0
    for name in options.suites:
        suite = _apart(_outline, name, options)
        peers = [peer for peer in suite.peers if options.peers is None or peer in options.peers]
        runs = {engine: _apart(_run, name, engine, options) for engine in (OURS, *peers)}
        print(f"\n## {name}\n")
        _print_table(suite.queries, runs)
        faults += _print_faults(suite.queries, runs)
    return int(faults > 0)


def _apart(call: Callable[..., Any], *arguments: object) -> Any:
    """Makes a call in a new process, so that an embedded engine's time and memory are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(call, *arguments).result()


def _suite(name: str, options: argparse.Namespace) -> Suite:
    suite = importlib.import_module(f"timings.{name}").suite(Size(options.rows, options.scale))
    queries = [query for query in suite.queries if re.search(options.only, query.name)]
    return Suite(suite.tables, queries, suite.peers, suite.around)


def _outline(name: str, options: argparse.Namespace) -> Suite:
    """Generates a suite's data, and returns it without its statements, which may be closures."""
    suite = _suite(name, options)
    return Suite((), [Query(query.name, "", query.check) for query in suite.queries], suite.peers)


def _run(name: str, peer: str, options: argparse.Namespace) -> Run:
    suite = _suite(name, options)
    reload = options.reload and peer == OURS
    with suite.around(), sql_engines.loaded(peer.split()[0], suite.tables, reload) as db:
        stored = sql_engines.stored_bytes(db)
        return Run([_time(db, query, peer, options.repeats) for query in suite.queries], stored)


def _time(database: Database, query: Query, peer: str, repeats: int) -> Timing:
    statement = query.instead.get(peer, query.sql)
    process = Path("/proc", str(database.pid))
    (process / "clear_refs").write_text("5")  # forgets the peak so far
    cpu_clock = ~database.pid << 3 | 2  # as clock_getcpuclockid makes it
    wall = cpu = math.inf
    try:
        for _ in range(repeats):
            for sql in query.before:
                database.execute(sql)
            cpu_start, start = time.clock_gettime(cpu_clock), time.perf_counter()
            answer = statement(database) if callable(statement) else database.execute(statement)
            wall = min(wall, time.perf_counter() - start)
            cpu = min(cpu, time.clock_gettime(cpu_clock) - cpu_start)
    except (HTTPError, RuntimeError) as error:
        return Timing(math.nan, math.nan, math.nan, math.nan, error=str(error))
    peak, mapped = re.findall(r"(?:VmHWM|RssFile):\s*(\d+)", (process / "status").read_text())
    return Timing(wall, cpu, int(peak) * 1024, int(mapped) * 1024, answer)


def _print_table(queries: Sequence[Query], runs: dict[str, Run]) -> None:
    """Prints Markdown. A ratio is the peer's time over searchd's, so above 1 searchd is faster."""
    columns = [["query", *(query.name for query in queries), "geometric mean"]]

    def add(title: str, values: list[float], digits: int) -> None:
        columns.append([title, *(f"{v:.{digits}f}" for v in (*values, geometric_mean(values)))])

    for engine, run in runs.items():
        add(f"{engine} ms", [timing.wall * 1e3 for timing in run.timings], 1)
        add("CPU ms", [timing.cpu * 1e3 for timing in run.timings], 1)
        add("peak MB", [timing.memory / 1e6 for timing in run.timings], 0)
        add("less files", [max(t.memory - t.mapped, 1e6) / 1e6 for t in run.timings], 0)
        if engine != OURS:
            pairs = list(zip(run.timings, runs[OURS].timings, strict=True))
            add("ratio", [theirs.wall / ours.wall for theirs, ours in pairs], 2)
            add("CPU ratio", [theirs.cpu / ours.cpu for theirs, ours in pairs], 2)
    titles, *rows = zip(*columns, strict=True)
    print(tabulate(rows, titles, "github", disable_numparse=True, stralign="right"))
    sizes = (f"{engine} {run.stored_bytes / 1e6:.1f} MB" for engine, run in runs.items())
    print("\nOn disk:", ", ".join(sizes), flush=True)


def _print_faults(queries: Sequence[Query], runs: dict[str, Run]) -> int:
    faults = 0
    for engine, run in runs.items():
        for query, ours, theirs in zip(queries, runs[OURS].timings, run.timings, strict=True):
            fault = theirs.error
            if not fault and not ours.error and engine != OURS:
                fault = difference(ours.answer, theirs.answer, query.check)
            if fault:
                print(f"FAULT in {query.name}, {engine}: {fault[:500]}")
                faults += 1
    return faults


if __name__ == "__main__":
    sys.exit(main())
