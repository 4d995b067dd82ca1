"""What the Python client costs: the time it adds to a search, and its speed of loading.

Install it first: pip install ./clients/python
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from tabulate import tabulate

import searchd
import server
from exact import Vectors


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def create(client: searchd.Client, vectors: Vectors) -> searchd.Collection:
    """Returns an empty collection without a graph, whose build would run into the next timing."""
    client.sql("DROP TABLE IF EXISTS t")
    vector = {"type": "vector", "dimensions": vectors.shape[1], "index": "none"}
    return client.create_collection("t", {"id": "uint64", "v": vector})


def time_searches(running: server.Searchd, client: searchd.Client, vectors: Vectors) -> str:
    """Compares the client with bytes prepared ahead, on a bare socket, whose answer is not read."""
    collection = create(client, vectors)
    collection.upsert(vectors[:1000])
    rest = server.Rest(running.connection, "t")
    bare, whole = [], []
    for query in vectors[:3000]:
        bare.append(seconds(rest.prepare("/search", {"vector": server.encoded(query)})))
        whole.append(seconds(partial(collection.search, query)))
    bare_ms, whole_ms = (1000 * statistics.median(times) for times in (bare, whole))
    return (
        f"A search for 10 hits takes {bare_ms:.3f} ms on a bare socket, and {whole_ms:.3f} ms "
        f"in the client, which adds {whole_ms - bare_ms:.3f} ms (medians)."
    )


def time_loads(
    running: server.Searchd, client: searchd.Client, vectors: Vectors, scratch: Path
) -> str:
    """Compares each form of upload with the faster of two files given to searchd load."""
    ids = np.arange(len(vectors))
    lists = pa.FixedSizeListArray.from_arrays(vectors.reshape(-1), vectors.shape[1])
    table = pa.table({"id": ids, "v": lists})
    frame = pd.DataFrame({"id": ids, "v": list(vectors)})
    np.save(scratch / "v.npy", vectors)
    pq.write_table(table, scratch / "v.parquet", compression="none", use_dictionary=False)
    upsert = client.collection("t").upsert
    ways: dict[str, Callable[[], object]] = {
        "searchd load, npy": partial(running.load, "t", scratch / "v.npy"),
        "searchd load, Parquet": partial(running.load, "t", scratch / "v.parquet"),
        "a NumPy matrix": partial(upsert, vectors),
        "a dict of columns": partial(upsert, {"id": ids, "v": vectors}),
        "an Arrow table": partial(upsert, table),
        "a pandas frame": partial(upsert, frame),
    }
    rates = dict.fromkeys(ways, 0.0)
    for _ in range(3):
        for name, load in ways.items():
            create(client, vectors)
            rates[name] = max(rates[name], len(vectors) / seconds(load))
    command = max(rate for name, rate in rates.items() if name.startswith("searchd"))
    rows = [(name, round(rate), round(rate / command, 2)) for name, rate in rates.items()]
    return tabulate(rows, ["Best of 3", "vectors/s", "of searchd load"], "github")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--dimensions", type=int, default=768)
    options = parser.parse_args()
    vectors = np.random.default_rng(1).standard_normal((options.rows, options.dimensions), "f4")
    with (
        tempfile.TemporaryDirectory() as scratch,
        server.start(Path(scratch)) as running,
        searchd.Client(running.url) as client,
    ):
        print(time_searches(running, client, vectors), end="\n\n")
        print(time_loads(running, client, vectors, Path(scratch)))


if __name__ == "__main__":
    main()
