"""Times the first answers after a restart, also with a third of the table's size in memory."""

import argparse
import json
import os
import shlex
import signal
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from articles import NAME, Articles
from tabulate import tabulate

import server
from measure import timed

HEADS = ["Start", "First answer, ms", "Next 200, p50 ms", "Exact, ms", "GROUP BY, ms", "Private MB"]


def forget(folder: Path) -> None:
    """Drops a folder's files from the page cache."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def first_answers(
    running: server.Searchd, started: float, bodies: list[server.Body]
) -> list[float]:
    """Returns a row under HEADS, for a server that was started at that time."""
    rest = server.Rest(running.connection, NAME)
    hits = json.loads(rest.prepare("/search", bodies[0])().body)["hits"]
    first = time.perf_counter() - started
    if len(hits) != 10:
        raise RuntimeError(f"a search gave {len(hits)} hits")
    later = statistics.median(timed(rest.prepare("/search", body))[0] for body in bodies[1:])
    exact, _ = timed(rest.prepare("/search", {**bodies[0], "recall": 1}))
    grouping = f"SELECT lang, avg(L2Norm(v)), sum(length(body)) FROM {NAME} GROUP BY lang"
    grouped, _ = timed(lambda: running.execute(grouping))
    memory = psutil.Process(running.pid).memory_info()
    return [*(1e3 * s for s in (first, later, exact, grouped)), (memory.rss - memory.shared) >> 20]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument(
        "--cap",
        default="",
        help="a command that runs another in {bytes} of memory, page cache included, "
        "such as 'systemd-run --user --scope -p MemoryMax={bytes}'",
    )
    options = parser.parse_args()
    articles, rows = Articles(seed=2), []
    bodies: list[server.Body] = [{"vector": server.encoded(v)} for v in articles.vectors(201)]
    with tempfile.TemporaryDirectory() as scratch:
        binary, data = server.build(Path(scratch)), Path(scratch, "data")
        with server.serve(binary, data) as running:
            articles.fill(running, options.rows, Path(scratch))
            size = int(running.execute("SELECT sum(bytes_on_disk) FROM system.parts WHERE active"))
            rest = server.Rest(running.connection, NAME)
            for first in range(0, 10_000, 100):  # left in the log
                rest.prepare("/documents", {"documents": articles.documents(first, 100)})()
        cap = shlex.split(options.cap.format(bytes=size // 3))
        starts = [
            ("After kill -9", False, [], []),
            ("After a clean stop", False, [], []),
            ("With nothing cached", True, [], []),
            ("With a third of the memory", True, [f"--max-memory={size // 4}"], cap),
        ]
        for label, cold, flags, under in starts:
            if cold:
                forget(data)
            started = time.perf_counter()
            with server.serve(binary, data, *flags, under=under) as running:
                rows.append([label, *first_answers(running, started, bodies)])
                process = psutil.Process(running.pid)
                process.send_signal(signal.SIGTERM)
                process.wait()
    print(f"{options.rows:,} rows take {size >> 20:,} MB.\n")
    print(tabulate(rows, HEADS, "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
