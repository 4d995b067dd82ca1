import datetime
import re
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import searchd

VECTORS = np.random.default_rng(1).normal(size=(6000, 64)).astype(np.float32)
IDS = np.arange(len(VECTORS))
LANGS = np.array(["en", "de", "fr"])[IDS % 3]


@pytest.fixture
def client():
    with searchd.Client() as client:
        yield client


@pytest.fixture
def docs(client):
    fields = {"id": "uint64", "lang": "keyword", "n": "int64", "at": "datetime", "meta": "json"}
    vector = {"type": "vector", "dimensions": 64, "metric": "l2"}
    docs = client.create_collection("a/b c", {**fields, "v": vector})
    yield docs
    docs.drop()


def frame():
    return pd.DataFrame({"id": IDS, "lang": pd.Categorical(LANGS), "v": list(VECTORS)})


SHAPES = {
    "matrix": lambda: VECTORS,
    "float64 matrix in Fortran order": lambda: np.asfortranarray(VECTORS, np.float64),
    "big-endian matrix": lambda: VECTORS.astype(">f4"),
    "columns": lambda: {"id": IDS, "lang": LANGS, "v": VECTORS},
    "frame": frame,
    "shuffled frame": lambda: frame().sample(frac=1, random_state=1),
    "frame indexed by key": lambda: frame().set_index("id"),
    "frame of lists": lambda: frame().assign(v=VECTORS.tolist()),
    "frame of mixed vectors": lambda: frame().assign(v=[VECTORS[0], *np.float64(VECTORS[1:])]),
    "table": lambda: pa.table(frame()),
    "reader": lambda: pa.table(frame()).to_reader(1000),
    "rows": lambda: ({"id": i, "v": v} for i, v in zip(IDS, VECTORS, strict=True)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_upload_stores_the_same(docs, shape):
    assert docs.upsert(SHAPES[shape]()).upserted == len(VECTORS)
    assert np.array_equal(np.float32(docs.get(5999)["v"]), VECTORS[5999])
    queries = VECTORS[:3] + 0.5
    nearest = [np.argsort(np.linalg.norm(VECTORS - q, axis=1))[:10].tolist() for q in queries]
    assert docs.search(queries[0], recall=1).ids == nearest[0]
    assert [result.ids for result in docs.search_batch(queries, recall=1)] == nearest


def test_filters_and_deletion(docs):
    docs.upsert(frame())
    result = docs.search(like=np.int64(4), filter={"lang": "de"}, facets=["lang"], limit=1)
    assert result.hits == [searchd.Hit({"lang": "de", "meta": {}}, 4, 0, 1)]
    assert result.facets == {"lang": [{"value": "de", "count": 2000}]}
    assert (docs.delete(4), docs.delete(4)) == (True, False)
    assert docs.delete_matching({"lang": "de"}) == 1999
    assert docs.upsert(VECTORS[:2], replace={"lang": "en"}) == searchd.Written(2, 2000, 6000)


@pytest.mark.parametrize("as_frame", [False, True])
def test_values_come_back(docs, as_frame):
    at = datetime.datetime(2024, 5, 6, 7, 8, 9, tzinfo=datetime.UTC)
    row = {"id": 2**64 - 1, "lang": "1" * 18, "n": -(2**60), "meta": {"a": [1]}}
    rows = [{**row, "at": at, "v": VECTORS[0]}]
    docs.upsert(pd.DataFrame(rows) if as_frame else rows)
    stored = docs.get(row["id"])
    assert datetime.datetime.fromisoformat(stored["at"]) == at
    assert {name: stored[name] for name in row} == row
    result = docs.search(facets=["n"], filter={"at": at})
    assert (result.ids, result.hits[0].fields["n"]) == ([row["id"]], row["n"])
    assert result.facets["n"][0]["value"] == row["n"]


def test_a_failed_upload_stores_nothing(docs):
    broken = np.tile(VECTORS, (10, 1))
    broken[7, 3] = np.nan
    with pytest.raises(searchd.Error) as refusal:
        docs.upsert(broken)
    assert (refusal.value.status, refusal.value.field, refusal.value.row) == (400, "v", 8)

    def rows():
        yield from SHAPES["rows"]()
        raise KeyError

    with pytest.raises(KeyError):
        docs.upsert(rows())
    assert docs.info()["rows"] == 0


def test_refusals(client):
    with pytest.raises(searchd.Error, match="password"):
        searchd.Client(password="wrong").collections()
    with pytest.raises(searchd.Error) as refusal:
        client.sql("SELECT * FROM absent")
    assert refusal.value.code == "UNKNOWN_TABLE"
    with pytest.raises(ValueError, match="shape"):
        client.collection("demo").search(VECTORS)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("String", "it's\t\\N\n é"),
        ("Array(Nullable(String))", ["a'b", None, "]\\"]),
        ("Nullable(Int8)", None),
        ("Bool", True),
        ("Array(Float32)", [0.5, -2.0]),
        ("DateTime64(6, 'Asia/Tokyo')", datetime.datetime(2024, 5, 6, 0, 0, 0, 5, datetime.UTC)),
    ],
)
def test_sql_parameters(client, kind, value):
    assert client.sql("SELECT {x:" + kind + "} AS x", {"x": value}).to_pylist() == [{"x": value}]


def test_threads_share_a_client(client):
    demo = client.collection("demo")
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda key: demo.search(like=key, limit=1).ids[0], range(1, 100))
    assert list(found) == list(range(1, 100))


def test_a_closed_connection_is_replaced(client):
    before = client.collections()
    [[kept]] = client._transport._idle.values()
    kept.sock.shutdown(socket.SHUT_RDWR)
    assert [c["name"] for c in client.collections()] == [c["name"] for c in before]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(page):
    text = (Path(__file__).parents[2] / page).read_text()
    exec("\n".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {})
