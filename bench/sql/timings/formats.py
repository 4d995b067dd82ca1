"""Each format, written from a table and read into one that keeps nothing.

searchd sends and receives the bytes over HTTP. ClickHouse is embedded: it hands its result over
in memory, and reads its input from a file.
"""

from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import sql_hits
from sql_suite import Check, Query, Size, Suite, Table, generated

from database import Database
from rawhttp import HTTPError
from server import Searchd

_VIEWS = """view_id UInt64, site UInt32, day Date, time DateTime('UTC'),
    country LowCardinality(String), os UInt8, url String, title String, search String,
    scroll Float64, price Decimal(15, 2), age Nullable(UInt8), goals Array(UInt16)"""
_VECTORS = "id UInt64, embedding Array(Float32)"
_DIMENSIONS = 384

_COMMON = ("CSV", "JSONEachRow", "RowBinary", "Native", "Parquet", "ArrowStream")
_BOTH_WAYS = (*_COMMON, "TSV", "TSKV", "JSON", "JSONCompactEachRow", "JSONColumns", "Values")
_WRITTEN = ("JSONStringsEachRow", "Markdown", "XML")
# The sizes of these depend on the engine's blocks, compression or statistics.
_UNEQUAL = ("Native", "Parquet", "ArrowStream", "JSON", "XML")


def suite(size: Size) -> Suite:
    """Returns page views, a tenth as many as size says, and one vector for every 500."""
    folder = generated(f"formats-{size.rows}", partial(_write_files, size.rows))
    tables, queries = [], []
    for name, columns, formats, written in (
        ("views", _VIEWS, _BOTH_WAYS, _WRITTEN),
        ("vectors", _VECTORS, _COMMON, ()),
    ):
        definition = f"({columns}) ENGINE = MergeTree ORDER BY {columns.split()[0]}"
        tables.append(Table(name, definition, folder / f"{name}.Parquet"))
        queries += [_output(name, form) for form in (*formats, *written)]
        queries += [_input(folder / f"{name}.{form}", columns) for form in formats]
    return Suite(tables, queries)


def _output(table: str, form: str) -> Query:
    def size(database: Database) -> bytes:
        return b"%d" % len(database.execute(f"SELECT * FROM {table} FORMAT {form}"))

    return Query(f"{table} to {form}", size, Check.NONE if form in _UNEQUAL else Check.ORDERED)


def _input(file: Path, columns: str) -> Query:
    table, form = file.name.split(".")
    insert = f"INSERT INTO no_{table}"
    return Query(
        f"{table} from {form}",
        partial(_upload, f"{insert} FORMAT {form}", file),
        instead={"clickhouse": f"{insert} SELECT * FROM file($${file}$$, {form}, $${columns}$$)"},
        before=[f"CREATE TABLE IF NOT EXISTS no_{table} ({columns}) ENGINE = Null"],
    )


def _upload(statement: str, file: Path, database: Database) -> bytes:
    assert isinstance(database, Searchd)
    with closing(HTTPConnection("127.0.0.1", database.port)) as http, file.open("rb") as data:
        target = "/?" + urlencode({"query": statement})
        http.request("POST", target, headers={"Content-Length": str(file.stat().st_size)})
        http.sock.sendfile(data)
        response = http.getresponse()
        if response.status != 200:
            raise HTTPError(response.read().decode())
        return response.read()


def _write_files(rows: int, folder: Path) -> None:
    import chdb

    views = f"SELECT * FROM file($${sql_hits.table(rows // 10).parquet}$$, Parquet, $${_VIEWS}$$)"
    vectors = f"""SELECT number AS id,
        arrayMap(i -> toFloat32(cityHash64(number, i) / 1e20 - 0.09), range({_DIMENSIONS}))
        AS embedding FROM numbers({rows // 500})"""
    for name, select, formats in (("views", views, _BOTH_WAYS), ("vectors", vectors, _COMMON)):
        for form in formats:
            chdb.query(f"INSERT INTO FUNCTION file($${folder}/{name}.{form}$$, {form}) {select}")
