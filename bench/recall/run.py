"""Runs searchd and its peers side by side, and writes tables and plots of the results."""

import argparse
import fnmatch
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

import cache
import plot
import report
from resources import CORES
from results import Result, Results
from suites import ann, attempt, codecs, qbit, targets
from workload import NEIGHBOURS, Dataset, Job

SUITES = {"qbit": qbit, "ann": ann, "codecs": codecs, "targets": targets}


def main() -> int:
    """Runs what the flags select, one engine at a time. Returns 1 if searchd failed."""
    options = _options()
    options.out.mkdir(parents=True, exist_ok=True)
    path = options.out / "results.json"
    results = Results.load(path)
    failed = False
    for suite, dataset, engine in [] if options.redraw else _selection(options):
        results.machine = _machine()
        if (suite, engine) == ("qbit", "searchd"):
            results.bandwidth_gbps = _bandwidth()
        rows = _run(options, suite, dataset, engine)
        failed |= engine.startswith("searchd") and any(row.error for row in rows)
        results.merge(rows)
        results.save(path)
    tables = report.markdown(results)
    (options.out / "results.md").write_text(tables)
    plot.draw(results.rows, options.out)
    print(tables)
    return int(failed)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    add("--datasets", nargs="+", metavar="NAME", help="default: each suite's own")
    add("--engines", nargs="+", metavar="GLOB", default=["*"], help=", ".join(_engines()))
    add("--cases", metavar="REGEX", default="", help="the cases of qbit, codecs and targets to run")
    add("-k", nargs="+", type=int, help="default: 10 and 100, and 10 alone for qbit")
    add("--queries", type=int, default=1_000, help="the most queries to ask (1000)")
    add("--seconds", type=float, default=1.0, help="the time for each configuration (1)")
    add("--rows", type=int, help="use only the first rows of each data set")
    add("--out", type=Path, default=cache.ROOT / "results", help="results merge into this folder")
    add("--redraw", action="store_true", help="only redo the tables and plots")
    options = parser.parse_args()
    if not all(1 <= k <= NEIGHBOURS for k in options.k or []):
        parser.error(f"k must be from 1 to {NEIGHBOURS}")
    if options.queries < 1 or options.seconds <= 0:
        parser.error("--queries and --seconds must be positive")
    for pattern in options.engines:
        if not fnmatch.filter(_engines(), pattern):
            parser.error(f"no engine matches {pattern}")
    return options


def _engines() -> list[str]:
    return list(dict.fromkeys(engine for suite in SUITES.values() for engine in suite.ENGINES))


def _selection(options: argparse.Namespace) -> list[tuple[str, str, str]]:
    """Lists the (suite, data set, engine) to run, so that a missing data set fails at once."""
    selection = []
    for suite in options.suites:
        for name in options.datasets or SUITES[suite].DATASETS:
            data = Dataset(name).head(options.rows) if options.rows else Dataset(name)
            selection += [
                (suite, data.name, engine)
                for engine in SUITES[suite].ENGINES
                if any(fnmatch.fnmatch(engine, pattern) for pattern in options.engines)
            ]
    return selection


def _run(options: argparse.Namespace, suite: str, dataset: str, engine: str) -> list[Result]:
    start = time.monotonic()
    ks = options.k or SUITES[suite].KS
    with tempfile.TemporaryDirectory(prefix="run-", dir=cache.ROOT) as scratch:
        job = Job(
            suite,
            dataset,
            engine,
            ks,
            options.queries,
            options.seconds,
            options.cases,
            Path(scratch),
        )
        rows = [replace(r, suite=suite, dataset=dataset, engine=engine) for r in _isolated(job)]
    errors = "".join(f"\n  {row.case or engine}: {row.error}" for row in rows if row.error)
    print(f"{suite} {dataset} {engine}: {time.monotonic() - start:.0f} s{errors}", file=sys.stderr)
    return rows


def _isolated(job: Job) -> Iterator[Result]:
    """Runs a job in a fresh process, which shares no memory or threads with other engines."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("spawn").Process(target=_work, args=(job, sender))
    process.start()
    sender.close()
    with receiver, suppress(EOFError):
        while True:
            yield receiver.recv()
    process.join()
    if process.exitcode:
        yield Result(error=f"its process ended with status {process.exitcode}")


def _work(job: Job, sender: Connection) -> None:
    for result in attempt("", SUITES[job.suite].run(job)):
        sender.send(result)


def _machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return ", ".join([*models[:1], f"{len(CORES)} cores"])


def _bandwidth() -> float:
    return float(subprocess.check_output(["go", "run", "./bench/bandwidth"], cwd=cache.REPOSITORY))


if __name__ == "__main__":
    sys.exit(main())
