"""searchd, built from this checkout and driven through HTTP."""

import base64
import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cache
from database import Database, parse_answer
from exact import Vectors
from measure import Searches
from rawhttp import Connection, HTTPError, Response
from results import Answer
from workload import Dataset

Body = Mapping[str, object]

START_SECONDS = 30


class Rest:
    """The REST calls on one collection, over one connection."""

    def __init__(self, connection: Connection, collection: str) -> None:
        self._connection = connection
        self._path = f"/v1/collections/{collection}"

    def request(self, path: str, body: Body, method: str = "POST") -> bytes:
        """Returns a request that takes body to a path below the collection's."""
        text = json.dumps(body)
        return self._connection.request(method, self._path + path, text, "application/json")

    def prepare(self, path: str, body: Body, method: str = "POST") -> Callable[[], Response]:
        """Returns a call that sends such a request."""
        return partial(self._connection.send, self.request(path, body, method))

    def create(self, data: Dataset, *numbers: str) -> None:
        """Creates the collection with default options: id, the vector v, and integer fields."""
        vector = {"type": "vector", "dimensions": data.dimensions, "metric": data.metric}
        fields = {name: {"type": "uint64"} for name in ("id", *numbers)}
        self.prepare("", {"key": "id", "fields": {**fields, "v": vector}}, "PUT")()

    def searches(self, bodies: Sequence[Body]) -> Searches[Response]:
        """Prepares a request for each search."""
        calls = [self.prepare("/search", body) for body in bodies]
        return Searches(calls, lambda response: [_rest_answer(json.loads(response.body))])

    def batches(self, bodies: Sequence[Body], size: int) -> Searches[Response]:
        """Prepares a request for each run of that many searches."""
        calls = [
            self.prepare("/search/batch", {"searches": bodies[start : start + size]})
            for start in range(0, len(bodies), size)
        ]
        return Searches(calls, lambda r: [_rest_answer(a) for a in json.loads(r.body)["results"]])


class Searchd(Database):
    """A running server."""

    def __init__(self, binary: Path, pid: int, port: int, connection: Connection) -> None:
        self.pid = pid
        self.port = port
        self.connection = connection
        self.binary = binary
        self.url = f"http://127.0.0.1:{port}"

    def execute(self, sql: str) -> bytes:
        return self._prepare(sql)().body

    def load(self, table: str, parquet: Path) -> None:
        command = [str(self.binary), "load", table, str(parquet), "--url", self.url]
        loader = subprocess.run(command, capture_output=True, text=True, check=False)
        if loader.returncode:
            raise HTTPError(f"searchd load failed: {loader.stderr[-500:]}")
        self.connection.reopen()

    def searches(self, statements: list[str]) -> Searches[Response]:
        return Searches([self._prepare(sql) for sql in statements], _sql_answer)

    def request(self, sql: str) -> bytes:
        """Returns a request that runs a statement."""
        return self.connection.request("POST", "/", sql, "text/plain")

    def _prepare(self, sql: str) -> Callable[[], Response]:
        return partial(self.connection.send, self.request(sql))


def build(scratch: Path) -> Path:
    """Builds searchd, and returns the binary."""
    binary = scratch / "searchd"
    subprocess.run(["go", "build", "-o", binary, "./cmd/searchd"], cwd=cache.REPOSITORY, check=True)
    return binary


@contextmanager
def start(scratch: Path) -> Iterator[Searchd]:
    """Builds searchd and serves an empty folder."""
    with serve(build(scratch), scratch / "data") as running:
        yield running


@contextmanager
def serve(binary: Path, data: Path, *flags: str, under: Sequence[str] = ()) -> Iterator[Searchd]:
    """Serves a folder on a free loopback port, and kills the server in the end."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*under, binary, "serve", "--data", data, "--listen", f"127.0.0.1:{port}", *flags]
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            with closing(_connect(process, port)) as connection:
                yield Searchd(binary, process.pid, port, connection)
        finally:
            process.kill()


def search_body(query: Vectors, k: int, **options: object) -> Body:
    """Returns a REST search for the ids of the k rows nearest to query."""
    return {"vector": encoded(query), "limit": k, "select": [], **options}


def encoded(vector: Vectors) -> str:
    """Returns a vector in REST's compact form."""
    return base64.b64encode(vector.astype("<f4").tobytes()).decode()


def _connect(process: subprocess.Popen[bytes], port: int) -> Connection:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return Connection(port)
        except ConnectionRefusedError:
            time.sleep(0.002)
    raise ConnectionError("searchd did not start")


def _sql_answer(response: Response) -> list[Answer]:
    summary = json.loads(response.header("X-ClickHouse-Summary"))
    return [parse_answer(response.body, int(summary["read_bytes"]))]


def _rest_answer(answer: Mapping[str, Any]) -> Answer:
    return Answer([int(hit["id"]) for hit in answer["hits"]], [], answer["stats"]["bytes_read"])
