"""Times each feature through SQL, REST, the command line and Python, at three sizes."""

import argparse
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import features
from articles import FIELDS, NAME, Articles
from features import Feature
from tabulate import tabulate

import searchd
import server
from measure import timed

Call = Callable[[], object]
Timing = tuple[str, str, float]  # a feature, an interface and seconds

SEARCH_ROUNDS, ANALYSIS_ROUNDS = 9, 3
FORMATS = {"parquet": "Parquet", "csv": "CSVWithNames", "jsonl": "JSONEachRow"}


class Interfaces:
    """The four ways to reach one server."""

    def __init__(self, running: server.Searchd, client: searchd.Client) -> None:
        self.running, self.client = running, client
        self.rest, self.collection = server.Rest(running.connection, NAME), client.collection(NAME)

    def command(self, *arguments: object) -> None:
        """Runs the command line."""
        command = [self.running.binary, *arguments, "--url", self.running.url]
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)

    def calls(self, feature: Feature) -> Iterator[tuple[str, Call]]:
        """Yields a call for each interface that has the feature."""
        if feature.sql:
            yield "SQL", partial(self.running.execute, feature.sql)
            yield "command", partial(self.command, "sql", "-q", feature.sql)
        if feature.search:
            yield "REST", self.rest.prepare("/search", feature.search)
            yield "Python", partial(self.collection.search, **feature.search)
        else:
            yield "Python", partial(self.client.sql, feature.sql)


def reads(ways: Interfaces, articles: Articles) -> Iterator[Timing]:
    """Times searches and analyses."""
    rounds = [features.searches(articles) for _ in range(SEARCH_ROUNDS)]
    for asked in [*rounds, *[features.ANALYSES] * ANALYSIS_ROUNDS]:
        for feature in asked:
            for interface, call in ways.calls(feature):
                yield feature.name, interface, timed(call)[0]
    vectors = articles.vectors(1000)
    batch = {"searches": [{"vector": server.encoded(vector)} for vector in vectors]}
    yield "1,000 searches", "REST", timed(ways.rest.prepare("/search/batch", batch))[0]
    yield "1,000 searches", "Python", timed(partial(ways.collection.search_batch, vectors))[0]
    yield "measure recall", "command", timed(partial(ways.command, "recall", NAME))[0]


def files(ways: Interfaces, scratch: Path) -> Iterator[Timing]:
    """Times writing a tenth of the rows to a file, and loading that into a new collection."""
    tenth = f"SELECT * FROM {NAME} WHERE id % 10 = 0"
    for ending, name in FORMATS.items():
        path = scratch / f"tenth.{ending}"
        export = f"{tenth} INTO OUTFILE '{path}' FORMAT {name}"
        yield f"export {name}", "command", timed(partial(ways.command, "sql", "-q", export))[0]
        copy = ways.client.create_collection("copy", FIELDS)
        yield f"load {name}", "command", timed(partial(ways.command, "load", "copy", path))[0]
        copy.drop()
    copy, table = ways.client.create_collection("copy", FIELDS), ways.client.sql(tenth)
    yield "load Arrow", "Python", timed(partial(copy.upsert, table))[0]
    copy.drop()


def writes(ways: Interfaces, articles: Articles) -> Iterator[Timing]:
    """Times changes to the collection."""
    for first in range(1000, 1900, 100):
        upsert = ways.rest.prepare("/documents", {"documents": articles.documents(first, 100)})
        yield "upsert 100", "REST", timed(upsert)[0]
        table = articles.table(first, 100)
        yield "upsert 100", "Python", timed(partial(ways.collection.upsert, table))[0]
        yield "delete a row", "Python", timed(partial(ways.collection.delete, first))[0]
    for change in features.CHANGES:
        yield change.name, "SQL", timed(partial(ways.running.execute, change.sql))[0]


def sweep(rows: int, seed: int, stages: str) -> Iterator[Timing]:
    """Times everything on a new collection."""
    articles = Articles(seed)
    with (
        tempfile.TemporaryDirectory() as scratch,
        server.start(Path(scratch)) as running,
        searchd.Client(running.url) as client,
    ):
        articles.fill(running, rows, Path(scratch))
        ways = Interfaces(running, client)
        for stage, timings in {
            "reads": reads(ways, articles),
            "files": files(ways, Path(scratch)),
            "writes": writes(ways, articles),
        }.items():
            if re.search(stages, stage):
                yield from timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--stages", default="", help="a regexp for reads, files or writes")
    options = parser.parse_args()
    seconds: dict[str, dict[str, dict[int, list[float]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    for rows in options.rows:
        for feature, interface, took in sweep(rows, options.seed, options.stages):
            seconds[feature][interface][rows].append(took)
    interfaces = ["SQL", "REST", "command", "Python"]
    table = [[feature, *(_cell(ways[i]) for i in interfaces)] for feature, ways in seconds.items()]
    print(f"Median milliseconds at {' / '.join(f'{rows:,}' for rows in options.rows)} rows.\n")
    print(tabulate(table, ["Feature", *interfaces], "github", disable_numparse=True))


def _cell(by_size: dict[int, list[float]]) -> str:
    medians = [1e3 * statistics.median(times) for times in by_size.values()]
    return " / ".join(f"{ms:.0f}" if ms >= 10 else f"{ms:.2g}" for ms in medians)


if __name__ == "__main__":
    main()
