"""Runs 256 clients that search, analyse and write at once, and reports on each period."""

import argparse
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import psutil
from articles import NAME, Articles

import server
from rawhttp import Connection, HTTPError

SEARCHERS, ANALYSTS, WRITERS = 192, 32, 32
SEARCH_PAUSE, WRITE_PAUSE = 0.4, 1.6  # mean seconds; analysts never pause
WRITE_ROWS, WRITES_PREPARED = 50, 40
BACK_PRESSURE = ("429", "503")
PROBED = np.ones(16 << 20, np.int32)

ANALYSES = [
    "SELECT lang, count(), avg(views), quantile(0.9)(views) FROM articles GROUP BY lang",
    "SELECT author, sum(views) AS n FROM articles GROUP BY author ORDER BY n DESC LIMIT 10",
    "SELECT count() FROM articles WHERE body LIKE '%w12 w%3%'",
    "SELECT word, count() AS n FROM articles ARRAY JOIN splitByChar(' ', body) AS word"
    " GROUP BY word ORDER BY n DESC LIMIT 10",
    "SELECT a.lang, sum(b.views) FROM articles a JOIN articles b ON a.author = b.id GROUP BY 1",
    "SELECT sum(r) FROM (SELECT rank() OVER (PARTITION BY lang ORDER BY views) AS r FROM articles)",
    "SELECT avg(L2Norm(v)) FROM articles",
]


@dataclass
class Tally:
    """What the clients saw in one period."""

    seconds: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    refusals: list[str] = field(default_factory=list)


class Crowd:
    """Clients, each a thread with a connection of its own."""

    def __init__(self, port: int) -> None:
        self.tally = Tally()
        self._port = port
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def add(self, kind: str, pause: float, pick: Callable[[], bytes]) -> None:
        """Starts a client that sends what pick returns, until stop."""
        self._threads.append(threading.Thread(target=self._run, args=(kind, pause, pick)))
        self._threads[-1].start()

    def stop(self) -> None:
        """Waits for the requests under way."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def _run(self, kind: str, pause: float, pick: Callable[[], bytes]) -> None:
        with closing(Connection(self._port)) as connection:
            while not self._stopping.wait(random.uniform(0, 2 * pause)):
                request, start = pick(), time.perf_counter()
                try:
                    connection.send(request)
                except (HTTPError, OSError) as error:
                    self.tally.refusals.append(str(error))
                    self._stopping.wait(1)
                    connection.reopen()
                else:
                    self.tally.seconds[kind].append(time.perf_counter() - start)


def searches(running: server.Searchd, articles: Articles) -> list[bytes]:
    """Returns vector, filtered, text and hybrid searches through REST, and vector ones in SQL."""
    rest, requests = server.Rest(running.connection, NAME), []
    for vector, text in zip(articles.vectors(500), articles.texts(500, 3), strict=True):
        near: dict[str, object] = {"vector": server.encoded(vector)}
        bodies: list[server.Body] = [
            near,
            near | {"filter": {"lang": "de"}},
            {"text": text},
            near | {"text": text},
        ]
        requests += [rest.request("/search", body) for body in bodies]
        order = f"cosineDistance(v, {vector.round(4).tolist()})"
        requests.append(running.request(f"SELECT id, body FROM {NAME} ORDER BY {order} LIMIT 10"))
    return requests


def writer(running: server.Searchd, articles: Articles, rows: int) -> Callable[[], bytes]:
    """Returns upserts of runs of ids all over the table. One write in ten deletes such a run."""
    rest = server.Rest(running.connection, NAME)
    documents = [articles.documents(0, WRITE_ROWS) for _ in range(WRITES_PREPARED)]

    def pick() -> bytes:
        first = random.randrange(rows - WRITE_ROWS)
        if random.random() < 0.1:
            ids = {"gte": first, "lt": first + WRITE_ROWS}
            return rest.request("/delete", {"filter": {"id": ids}})
        batch = [row | {"id": first + i} for i, row in enumerate(random.choice(documents))]
        return rest.request("/documents", {"documents": batch})

    return pick


def probe() -> float:
    """Returns the CPU milliseconds of a fixed job, which tell a slow host from a slow server."""
    start = time.thread_time()
    PROBED.max()
    return 1e3 * (time.thread_time() - start)


def report(label: str, running: server.Searchd, crowd: Crowd, seconds: float) -> list[str]:
    """Watches for that long, prints a row, and returns the errors other than back-pressure."""
    process, private, parts, probes = psutil.Process(running.pid), [], [], []
    tally = crowd.tally = Tally()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        memory = process.memory_info()
        private.append((memory.rss - memory.shared) >> 20)
        parts.append(int(running.execute("SELECT count() FROM system.parts WHERE active")))
        probes.append(probe())
        time.sleep(1)
    errors = [text for text in tally.refusals if not text.startswith(BACK_PRESSURE)]
    kinds = [_summary(tally.seconds[kind], seconds) for kind in ("search", "analysis", "write")]
    refused = len(tally.refusals) - len(errors)
    sampled = [max(private), max(parts), f"{np.mean(probes):.2f}"]
    print(_row([label, *kinds, refused, len(errors), *sampled]), flush=True)
    return errors


def _summary(latencies: list[float], seconds: float) -> str:
    if not latencies:
        return ""
    p50, p99 = np.percentile(latencies, [50, 99]) * 1e3
    return f"{len(latencies) / seconds:.0f}/s, {p50:.1f} / {p99:.1f}"


def _row(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--periods", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=120, help="the length of a period")
    options = parser.parse_args()
    articles = Articles(seed=1)
    with tempfile.TemporaryDirectory() as scratch, server.start(Path(scratch)) as running:
        articles.fill(running, options.rows, Path(scratch))
        asked, write = searches(running, articles), writer(running, articles, options.rows)
        analyses = [running.request(statement) for statement in ANALYSES]
        heads = ["Period", "Searches, ms p50 / p99", "Analyses", "Writes", "Refused", "Errors"]
        print(_row([*heads, "Peak MB", "Most parts", "Probe ms"]), _row(["---"] * 9), sep="\n")
        crowd = Crowd(running.port)
        try:
            for _ in range(SEARCHERS):
                crowd.add("search", SEARCH_PAUSE, lambda: random.choice(asked))
            errors = report("Searches alone", running, crowd, min(options.seconds, 10))
            for _ in range(ANALYSTS):
                crowd.add("analysis", 0, lambda: random.choice(analyses))
            for _ in range(WRITERS):
                crowd.add("write", WRITE_PAUSE, write)
            for period in range(options.periods):
                errors += report(str(period + 1), running, crowd, options.seconds)
        finally:
            crowd.stop()
        if repeated := int(running.execute(f"SELECT count() - uniqExact(id) FROM {NAME}")):
            errors.append(f"{repeated} keys are repeated")
        if (
            running.execute(f"CHECK TABLE {NAME} SETTINGS check_query_single_value_result = 1")
            != b"1\n"
        ):
            errors.append("CHECK TABLE fails")
    sys.exit("\n".join(sorted(set(errors))) or None)


if __name__ == "__main__":
    main()
