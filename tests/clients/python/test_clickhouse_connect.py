import struct
from datetime import UTC, date, datetime
from decimal import Decimal
from io import BytesIO
from ipaddress import IPv4Address, IPv6Address
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from clickhouse_connect.driver.exceptions import DatabaseError, StreamFailureError
from clickhouse_connect.driver.external import ExternalData

VALUES = {
    "Bool": True,
    "Int8": -128,
    "UInt64": 2**64 - 1,
    "Int256": -(2**200),
    "Float32": 0.5,
    "Decimal(38, 10)": Decimal("-12345678901234567890.0123456789"),
    "String": "naïve\t'\\",
    "FixedString(3)": b"abc",
    "UUID": UUID("61f0c404-5cb3-11e7-907b-a6006ad3dba0"),
    "IPv4": IPv4Address("10.1.2.3"),
    "IPv6": IPv6Address("2001:db8::1"),
    "Date32": date(1925, 3, 4),
    "DateTime('Asia/Tokyo')": datetime(2024, 1, 2, 3, 4, 5, tzinfo=UTC),
    "DateTime64(6, 'Europe/Paris')": datetime(2024, 1, 2, 3, 4, 5, 678901, tzinfo=UTC),
    "Enum8('a' = 1, 'b' = 2)": "b",
    "LowCardinality(Nullable(String))": None,
    "Array(Array(Nullable(Int32)))": [[1, None], []],
    "Tuple(a UInt8, b String)": {"a": 1, "b": "x"},
    "Map(LowCardinality(String), Array(UInt8))": {"k": [1, 2]},
    "Variant(String, UInt64)": "text",
    "Dynamic": "text",
    "JSON": {"a": 1, "b": {"c": ["x"]}},
}


@pytest.mark.parametrize("kind", VALUES)
def test_value_comes_back(client, kind):
    client.command(f"CREATE TABLE t (v {kind}) ORDER BY tuple()")
    client.insert("t", [[VALUES[kind]]] * 2)
    assert client.query("SELECT v FROM t").result_rows == [(VALUES[kind],)] * 2


@pytest.mark.parametrize("compress", [False, "lz4", "zstd", "gzip"])
def test_many_rows_under_compression(connect, compress):
    client = connect(compress=compress)
    client.command("CREATE TABLE t (id UInt32, name String) ORDER BY id")
    rows = [(i, f"name {i}") for i in range(100_000)]
    assert client.insert("t", rows).written_rows == len(rows)
    assert client.query("SELECT * FROM t ORDER BY id").result_rows == rows


def test_frames_and_arrow(client):
    client.command("CREATE TABLE t (id Int64, v Array(Float32), s Nullable(String)) ORDER BY id")
    client.insert_df("t", pd.DataFrame({"id": [1], "v": [[0.5]], "s": ["a"]}))
    client.insert_arrow("t", pa.table({"id": [2], "v": [[1.5, 2]], "s": [None]}))
    query = "SELECT * FROM t ORDER BY id"
    expected = {"id": [1, 2], "v": [[0.5], [1.5, 2]], "s": ["a", None]}
    assert client.query_arrow(query).to_pydict() == expected
    with client.query_arrow_stream(query) as batches:
        assert pa.Table.from_batches(list(batches)).to_pydict() == expected
    assert client.query_df(query)["id"].tolist() == [1, 2]
    assert client.query_np("SELECT id FROM t").sum() == 3
    assert client.query(query + " LIMIT 0").column_names == ("id", "v", "s")


def test_nested_parquet(client):
    query = "SELECT [[1, NULL], []] AS a, map('k', range(number)) AS m FROM numbers(2)"
    table = pq.read_table(BytesIO(client.raw_query(query, fmt="Parquet")))
    assert table.to_pydict() == {"a": [[[1, None], []]] * 2, "m": [[("k", [])], [("k", [0])]]}


def test_parameters(client):
    vector = [i / 2 for i in range(1536)]
    found = client.query("SELECT {v:Array(Float32)}, {s:String}", {"v": vector, "s": "a\t'b"})
    assert found.first_row == (vector, "a\t'b")
    assert client.query("SELECT %(s)s", {"s": "it's"}).first_row == ("it's",)
    raw = {"$v$": struct.pack("<2f", 1.5, -2)}
    assert client.query("SELECT reinterpret($v$, 'Array(Float32)') AS v", raw).first_row == (
        [1.5, -2],
    )


def test_external_data(client):
    data = ExternalData(file_name="ids.csv", data=b"1\n3\n", fmt="CSV", structure="id UInt8")
    found = client.query("SELECT number FROM numbers(5) WHERE number IN ids", external_data=data)
    assert found.result_rows == [(1,), (3,)]


def test_session_and_readonly(client):
    client.command("CREATE TEMPORARY TABLE scratch (n UInt8)")
    client.command("INSERT INTO scratch VALUES (7)")
    assert client.query("SELECT n FROM scratch", settings={"readonly": 1}).first_row == (7,)
    with pytest.raises(DatabaseError, match="READONLY"):
        client.command("INSERT INTO scratch VALUES (8)", settings={"readonly": 1})


def test_errors(client):
    with pytest.raises(DatabaseError, match="UNKNOWN_TABLE"):
        client.query("SELECT * FROM missing")
    late = "SELECT number, intDiv(1, 900000 - number) FROM numbers(1000000)"
    with (
        pytest.raises(StreamFailureError, match="Code: 153"),
        client.query_row_block_stream(late, settings={"wait_end_of_query": 0}) as blocks,
    ):
        list(blocks)


def test_timeout_after_progress_headers(client):
    settings = {"max_execution_time": 0.2, "http_headers_progress_interval_ms": 50}
    with pytest.raises(DatabaseError, match="TIMEOUT_EXCEEDED"):
        client.query("SELECT sum(number) FROM system.numbers", settings=settings)
    assert client.command("SELECT 1") == 1
