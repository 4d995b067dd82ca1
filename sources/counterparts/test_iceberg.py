"""Tables that PyIceberg writes and evolves in S3, read by path and through a REST catalog."""

import datetime
import json
import uuid
from decimal import Decimal
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import serving
from loopback import KEY, SECRET
from pyiceberg import manifest, types
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.table.snapshots import Operation, Snapshot, Summary
from pyiceberg.table.update import AddSnapshotUpdate, SetSnapshotRefUpdate
from pyiceberg.typedef import Record

CLIENT_SECRET, TOKEN = "catalog-client-secret", "catalog-bearer-token"


@pytest.fixture(scope="module")
def storage(s3, bucket):
    keys = {"s3.access-key-id": KEY, "s3.secret-access-key": SECRET}
    return {"s3.endpoint": s3, "s3.region": "us-east-1", **keys}


@pytest.fixture(scope="module")
def catalog(storage, tmp_path_factory):
    uri = f"sqlite:///{tmp_path_factory.mktemp('catalog')}/catalog.db"
    catalog = SqlCatalog("lake", uri=uri, warehouse="s3://bucket/lake", **storage)
    for namespace in ("shop", "shop.old", "empty"):
        catalog.create_namespace(namespace)
    return catalog


@pytest.fixture(scope="module")
def rest(catalog, storage):
    """The read routes of the REST protocol over the catalog, with OAuth and pages of one entry."""

    class Routes(BaseHTTPRequestHandler):
        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def page(self, key, entries, query):
            at = int(query.get("pageToken", ["0"])[0] or 0)
            token = str(at + 1) if at + 1 < len(entries) else None
            self.answer(200, {key: entries[at : at + 1], "next-page-token": token})

        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            if self.path == "/v1/oauth/tokens" and form["client_secret"] == [CLIENT_SECRET]:
                self.answer(200, {"access_token": TOKEN, "token_type": "bearer", "expires_in": 600})
            else:
                self.answer(401, {"error": "invalid_client", "error_description": str(form)})

        def do_GET(self):
            url = urlsplit(self.path)
            query, route = parse_qs(url.query), [unquote(p) for p in url.path.split("/")[2:]]
            match route if self.headers["Authorization"] == f"Bearer {TOKEN}" else None:
                case None:
                    self.answer(401, {"error": {"message": "not signed in", "code": 401}})
                case ["config"]:
                    self.answer(
                        200, {"defaults": {}, "overrides": {"prefix": query["warehouse"][0]}}
                    )
                case ["main", "namespaces"]:
                    parent = tuple(query["parent"][0].split("\x1f")) if "parent" in query else ()
                    self.page("namespaces", sorted(catalog.list_namespaces(parent)), query)
                case ["main", "namespaces", namespace, "tables"]:
                    tables = catalog.list_tables(tuple(namespace.split("\x1f")))
                    names = [{"namespace": t[:-1], "name": t[-1]} for t in tables]
                    self.page("identifiers", names, query)
                case ["main", "namespaces", namespace, "tables", name] if catalog.table_exists(
                    full := (*namespace.split("\x1f"), name)
                ):
                    table = catalog.load_table(full)
                    found = {"metadata": json.loads(table.metadata.model_dump_json())}
                    found |= {"metadata-location": table.metadata_location, "config": storage}
                    self.answer(200, found)
                case _:
                    self.answer(404, {"error": {"message": "not found", "code": 404}})

    with serving(Routes) as url:
        yield url


def attach(name, url, secret):
    settings = f"catalog_type = 'rest', warehouse = 'main', catalog_credential = 'me:{secret}'"
    return f"CREATE DATABASE {name} ENGINE = DataLakeCatalog('{url}') SETTINGS {settings}"


@pytest.fixture(scope="module")
def read(sql, s3, rest):
    sql(attach("lake", rest, CLIENT_SECRET))

    def both_ways(table, query):
        folder = table.location().replace("s3:/", s3)
        by_path = sql(query.format(f"iceberg('{folder}', '{KEY}', '{SECRET}')"))
        assert sql(query.format(f"lake.`{'.'.join(table.name())}`")) == by_path
        return by_path

    return both_ways


def append(table, *rows):
    table.append(pa.Table.from_pylist(list(rows), table.schema().as_arrow()))


@pytest.mark.parametrize("version", ["1", "2"])
def test_schema_evolution(catalog, read, version):
    point = pa.struct([("x", pa.int32()), ("y", pa.int32())])
    fields = [pa.field("id", pa.int32(), False), ("a", pa.string()), ("b", pa.string())]
    fields += [("f", pa.float32()), ("d", pa.decimal128(5, 2)), ("p", pa.list_(point))]
    properties = {"format-version": version}
    table = catalog.create_table(f"shop.old.v{version}", pa.schema(fields), properties=properties)
    assert read(table, "SELECT count() FROM {}") == "0"
    row = {"id": 1, "a": "a", "b": "b", "f": 0.5, "d": Decimal("1.25"), "p": [{"x": 1, "y": 2}]}
    append(table, row)
    with table.update_schema() as change:
        change.delete_column("a").delete_column("p.element.x")
        change.update_column("id", types.LongType(), required=False)
        change.update_column("f", types.DoubleType()).update_column("d", types.DecimalType(20, 2))
    with table.update_schema() as change:
        change.rename_column("b", "a").rename_column("p.element.y", "z").move_first("f")
    with table.update_schema() as change:
        change.add_column("b", types.StringType()).add_column(("p", "y"), types.StringType())
    append(table, row | {"id": 2**40, "a": "A", "b": "B", "p": [{"z": 3, "y": "y"}]})
    rows = r"0.5 1 b 1.25 [(2,NULL)] \N; 0.5 1099511627776 A 1.25 [(3,'y')] B"
    assert read(table, "SELECT * FROM {} ORDER BY id") == rows
    assert read(table, "SELECT a FROM {} WHERE id < 2 AND f = 0.5 AND a = 'b'") == "b"


def test_types(catalog, read):
    moment = datetime.datetime(2020, 1, 2, 3, 4, 5, 6)
    row = {"day": moment.date(), "at": moment, "utc": moment.replace(tzinfo=datetime.UTC)}
    row |= {"time": datetime.time(0, 0, 1), "yes": True, "bytes": b"b", "s": {"n": 1}}
    schema = pa.Table.from_pylist([row]).schema
    table = catalog.create_table("shop.types", schema)
    with table.update_schema() as change:
        change.add_column("m", types.MapType(1, types.StringType(), 2, types.LongType(), False))
        change.add_column("u", types.UUIDType()).add_column("fixed", types.FixedType(2))
    append(table, row | {"m": [("k", None)], "u": uuid.UUID(int=5).bytes, "fixed": b"xy"})
    want = f"2020-01-02 {moment} {moment} 1000000 true b (1) {{'k':NULL}} {uuid.UUID(int=5)} xy"
    assert read(table, "SELECT * FROM {} WHERE day = '2020-01-02' AND at > '2020-01-01'") == want


class DeleteManifest(manifest.ManifestWriterV2):
    def content(self):
        return manifest.ManifestContent.DELETES

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


def commit_deletes(table, bucket, rows, ids, partition):
    """PyIceberg deletes by rewriting, so this commits a delete file from its parts."""
    name, parent = f"{table.location()}/data/{uuid.uuid4()}", table.current_snapshot()
    plain = pa.table(rows)
    fields = [
        f.with_metadata({"PARQUET:field_id": str(i)})
        for f, i in zip(plain.schema, ids, strict=True)
    ]
    pq.write_table(plain.cast(pa.schema(fields)), name[5:], filesystem=bucket)
    by_position = "pos" in rows
    file = manifest.DataFile.from_args(
        content=manifest.DataFileContent(1 if by_position else 2),
        file_path=name,
        file_format=manifest.FileFormat.PARQUET,
        partition=Record(*partition),
        record_count=len(plain),
        file_size_in_bytes=bucket.get_file_info(name[5:]).size,
        equality_ids=None if by_position else ids,
    )
    snapshot, sequence = parent.snapshot_id ^ uuid.uuid4().int >> 70, parent.sequence_number + 1
    spec, output = table.specs()[len(partition)], table.io.new_output(f"{name}.avro")
    with DeleteManifest(spec, table.schema(), output, snapshot, "deflate") as writer:
        writer.add(manifest.ManifestEntry.from_args(snapshot_id=snapshot, data_file=file))
    output = table.io.new_output(f"{name}-list.avro")
    with manifest.write_manifest_list(
        2, output, snapshot, parent.snapshot_id, sequence, "deflate"
    ) as listed:
        listed.add_manifests([writer.to_manifest_file(), *parent.manifests(table.io)])
    totals = parent.summary.additional_properties
    added = Snapshot(
        snapshot_id=snapshot,
        parent_snapshot_id=parent.snapshot_id,
        sequence_number=sequence,
        manifest_list=output.location,
        summary=Summary(Operation.DELETE, **totals),
    )
    main = SetSnapshotRefUpdate(ref_name="main", type="branch", snapshot_id=snapshot)
    table.catalog.commit_table(table, (), (AddSnapshotUpdate(snapshot=added), main))
    table.refresh()


def test_delete_files(catalog, bucket, read):
    schema = pa.schema([("id", pa.int64()), ("part", pa.int64()), ("tag", pa.string())])
    small = {"write.parquet.row-group-limit": "2"}
    table = catalog.create_table("shop.deletes", schema, properties=small)
    with table.update_spec() as change:
        change.add_identity("part")
    append(table, *({"id": n, "part": n % 2, "tag": "abc"[n % 3]} for n in range(12)))
    ids = "SELECT arraySort(groupArray(id)) FROM {}"

    even = next(iter(table.scan("part = 0").plan_files())).file.file_path
    positions = {"file_path": [even, even], "pos": [0, 3]}
    commit_deletes(table, bucket, positions, [2147483546, 2147483545], [0])
    theirs = sorted(table.scan().to_arrow()["id"].to_pylist())
    assert json.loads(read(table, ids)) == theirs == [1, 2, 3, 4, 5, 7, 8, 9, 10, 11]

    commit_deletes(table, bucket, {"tag": ["b"]}, [3], [1])  # of one partition
    commit_deletes(table, bucket, {"id": [2, 3, None]}, [1], [])  # of all
    append(table, {"id": 3, "part": 1, "tag": "b"})  # newer than both
    with table.update_schema() as change:
        change.delete_column("tag")
    assert read(table, ids) == "[3,4,5,8,9,10,11]"
    assert read(table, "SELECT count() FROM {}") == "7"
    assert read(table, "SELECT id FROM {} WHERE id BETWEEN 6 AND 8") == "8"


def test_rewrites_and_imported_files(catalog, bucket, read):
    rows = pa.table({"id": [1, 2], "name": ["a", "b"]})
    table = catalog.create_table("shop.imported", rows.schema)
    pq.write_table(rows, "bucket/elsewhere.parquet", filesystem=bucket)
    table.add_files(["s3://bucket/elsewhere.parquet"])
    append(table, {"id": 3, "name": "c"}, {"id": 4, "name": "d"})
    table.delete("id = 3")
    with table.update_schema() as change:
        change.rename_column("name", "title")
    assert read(table, "SELECT id, title FROM {} ORDER BY id") == "1 a; 2 b; 4 d"


def test_catalog(sql, catalog, rest, read):
    for name in ("shop.listed", "shop.listed2", "shop.old.listed"):
        catalog.create_table(name, pa.schema([("id", pa.int64())]))
    sign_in = {"credential": f"me:{CLIENT_SECRET}", "oauth2-server-uri": f"{rest}/v1/oauth/tokens"}
    client = RestCatalog("client", uri=rest, warehouse="main", **sign_in)
    assert client.load_table("shop.old.listed").schema().column_names == ["id"]
    assert (
        sql("SHOW TABLES FROM lake LIKE '%listed%'") == "shop.listed; shop.listed2; shop.old.listed"
    )
    assert sql("EXISTS lake.`shop.listed`") + sql("EXISTS lake.`shop.none`") == "10"
    assert sql("DESCRIBE lake.`shop.listed`") == "id Nullable(Int64)"
    sql.refuses("SELECT * FROM lake.`shop.none`", "UNKNOWN_TABLE")
    sql.refuses("CREATE TABLE lake.t (a UInt8) ORDER BY a", "catalog")
    refusal = sql.refuses(attach("wrong", rest, "wrong-secret"), "AUTHENTICATION_FAILED")
    shown = refusal + sql("SHOW CREATE DATABASE lake") + sql.records()
    assert not any(secret in shown for secret in ("wrong-secret", CLIENT_SECRET, TOKEN, SECRET))
