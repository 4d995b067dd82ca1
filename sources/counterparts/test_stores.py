import base64
import hmac
import itertools
import os
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from pathlib import Path

import loopback
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import unreliable
from loopback import KEY, SECRET, TOOLS

ROWS = "SELECT number AS id, hex(sipHash64(id)) AS text FROM numbers(100000)"
TOTALS, WHOLE = "count(), sum(id), uniqExact(text)", "100000 4999950000 100000"
ACCOUNT, ACCOUNT_KEY = "tester", base64.b64encode(b"azurite-secret-key").decode()


@pytest.fixture(scope="session")
def azure(tmp_path_factory):
    port = loopback.free_port()
    command = [TOOLS / "azurite/node_modules/.bin/azurite-blob", "--blobHost", "127.0.0.1"]
    command += ["--blobPort", port, "--inMemoryPersistence", "--disableTelemetry", "--silent"]
    log, accounts = tmp_path_factory.mktemp("azure") / "log", f"{ACCOUNT}:{ACCOUNT_KEY}"
    with loopback.running(
        [*command, "--skipApiVersionCheck"],
        log,
        lambda: loopback.is_listening(port),
        {"AZURITE_ACCOUNTS": accounts},
    ):
        headers = {"x-ms-date": formatdate(usegmt=True), "x-ms-version": "2021-08-06"}
        lines = ["PUT", *[""] * 11, *(f"{name}:{value}" for name, value in headers.items())]
        signed = "\n".join([*lines, f"/{ACCOUNT}/{ACCOUNT}/box", "restype:container"])
        signature = hmac.digest(base64.b64decode(ACCOUNT_KEY), signed.encode(), "sha256")
        headers["Authorization"] = f"SharedKey {ACCOUNT}:{base64.b64encode(signature).decode()}"
        url = f"http://127.0.0.1:{port}"
        create = f"{url}/{ACCOUNT}/box?restype=container"
        urllib.request.urlopen(urllib.request.Request(create, None, headers, method="PUT")).close()
        yield url


class Store:
    def __init__(self, url, template, secret, setting):
        self.url, self.template, self.secret, self.setting = url, template, secret, setting

    def __call__(self, path, url=None, secret=None):
        return self.template.format(url=url or self.url, path=path, secret=secret or self.secret)


@pytest.fixture(params=["s3", "azure"])
def store(request):
    url = request.getfixturevalue(request.param)
    if request.param == "s3":
        request.getfixturevalue("bucket")
        return Store(url, f"s3('{{url}}/bucket/{{path}}', '{KEY}', '{{secret}}')", SECRET, "s3")
    call = f"azureBlobStorage('{{url}}/{ACCOUNT}', 'box', '{{path}}', '{ACCOUNT}', '{{secret}}')"
    return Store(url, call, ACCOUNT_KEY, "azure")


def test_backup_and_restore(sql, store):
    name, place = f"kept_{store.setting}", store("backups/monday")
    sql(f"CREATE TABLE {name} ORDER BY id AS SELECT *, range(60)::Array(Float32) v FROM ({ROWS})")
    assert sql(f"BACKUP TABLE {name} TO {place}").endswith("BACKUP_CREATED")
    sql.refuses(f"BACKUP TABLE {name} TO {place}", "BACKUP_ALREADY_EXISTS")
    sql.refuses(f"RESTORE ALL FROM {store('backups/never')}", "BACKUP_NOT_FOUND")
    sql(f"DROP TABLE {name}")
    assert sql(f"RESTORE TABLE {name} FROM {place}").endswith("RESTORED")
    assert sql(f"SELECT {TOTALS} FROM {name} WHERE v[60] = 59") == WHOLE
    assert store.secret not in sql.records()


def check_round_trip(sql, call, setting):
    for name in ("a b+é.parquet", "b.csv.gz", "deep/c.jsonl.zst"):
        sql(f"INSERT INTO FUNCTION {call('trip/' + name)} {ROWS}")
    assert sql(f"SELECT {TOTALS} FROM {call('trip/a b+é.parquet')}") == WHOLE
    by_file = f"SELECT _file, sum(id) FROM {call('trip/**')} GROUP BY 1 ORDER BY 1"
    assert sql(by_file) == "a b+é.parquet 4999950000; b.csv.gz 4999950000; c.jsonl.zst 4999950000"
    assert sql(f"SELECT count() FROM {call('trip/*')}") == "200000"
    sql.refuses(f"INSERT INTO FUNCTION {call('trip/b.csv.gz')} SELECT 1", "FILE_ALREADY_EXISTS")
    replace = (
        f"INSERT INTO FUNCTION {call('trip/b.csv.gz')} SETTINGS {setting}_truncate_on_insert=1"
    )
    sql(f"{replace} SELECT 7")
    sql.refuses(f"{replace} SELECT throwIf(number = 99999) FROM numbers(100000)", "throwIf")
    assert sql(f"SELECT * FROM {call('trip/b.csv.gz')}") == "7"
    sql.refuses(f"SELECT * FROM {call('trip/none.csv')}", "FILE_DOESNT_EXIST")


def test_round_trip(sql, store):
    check_round_trip(sql, store, store.setting)


def test_file_of_many_parts(sql, store):
    rows = "SELECT number AS n, sipHash64(n) AS a, sipHash64(a) AS b FROM numbers(1200000)"
    sql(f"INSERT INTO FUNCTION {store('large.parquet')} {rows}")
    totals = "SELECT sum(n), groupBitXor(a), groupBitXor(b) FROM"
    assert sql(f"{totals} {store('large.parquet')}") == sql(f"{totals} ({rows})")


@pytest.mark.parametrize("name", ["faults.parquet", "faults.jsonl"])
def test_faults(sql, store, name):
    sql(f"INSERT INTO FUNCTION {store(name)} {ROWS}")
    sql("CREATE OR REPLACE TABLE t (id UInt64, text String) ORDER BY id")
    faults = itertools.chain(
        ["throttle", None, "throttle", "cut", "cut"] * 3, itertools.repeat(None)
    )

    def passing(request):
        kind = next(faults)
        return kind if kind == "throttle" or is_read(request) else None

    with unreliable(store.url, passing) as url:
        assert sql(f"SELECT {TOTALS} FROM {store(name, url)}") == WHOLE
    reads = itertools.chain(["cut"] * 3, itertools.repeat("stop"))
    with unreliable(store.url, lambda request: is_read(request) and next(reads)) as url:
        sql.refuses(f"INSERT INTO t SELECT * FROM {store(name, url)}", f"{name}: .*cut off")
    assert sql("SELECT count() FROM t") == "0"


def is_read(request):
    return "Range" in request.headers or "x-ms-range" in request.headers


def test_lasting_throttling(sql, store):
    with unreliable(store.url, lambda _: "throttle") as url:
        sql.refuses(f"SELECT * FROM {store('*.csv', url)}", "503")


def test_bad_credentials_and_secrets(sql, store):
    wrong = base64.b64encode(b"wrong-secret-key").decode()
    sql(f"INSERT INTO FUNCTION {store('secret.csv')} SELECT 1")
    errors = [
        sql.refuses(f"SELECT * FROM {store('secret.csv', secret=wrong)}", "ACCESS_DENIED"),
        sql.refuses(f"SELECT * FROM {store('*.csv', secret=wrong)}", "ACCESS_DENIED"),
        sql.refuses(f"INSERT INTO FUNCTION {store('x.csv', secret=wrong)} SELECT 1", "DENIED"),
        sql.refuses(f"SELECT * FROM {store('secret.csv')} WHERE", "SYNTAX_ERROR"),
    ]
    engine = store("secret.csv")
    sql(f"CREATE OR REPLACE TABLE kept ENGINE = {engine[0].upper()}{engine[1:]}")
    assert sql("SELECT * FROM kept") == "1"
    shown = "".join([*errors, sql("SHOW CREATE kept"), sql.records()])
    assert "[HIDDEN]" in shown
    assert store.secret not in shown
    assert wrong not in shown


def test_paged_listing(sql, s3, bucket):
    def write(n):
        file = f"s3('{s3}/bucket/many/{n:04}.csv', '{KEY}', '{SECRET}')"
        sql(f"INSERT INTO FUNCTION {file} SELECT {n}")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(1010)))
    query = (
        "SELECT count(), sum(c1) FROM s3('{}/bucket/many/*{{00,09}}.csv', "
        + f"'{KEY}', '{SECRET}')"
    )
    assert sql(query.format(s3)) == "22 11099"
    with unreliable(s3, lambda r: "continuation-token" in r.path and "throttle") as url:
        sql.refuses(query.format(url), "503")


def test_own_process_uses_its_environment(sql, s3, bucket, azure, tmp_path):
    table = pa.table({"id": [1, 2], "embedding": [[1.0, 0.0], [0.0, 1.0]]})
    for name in "ab":
        pq.write_table(table, f"bucket/load/{name}.parquet", filesystem=bucket)
    keys = {"AWS_ENDPOINT_URL": s3, "AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
    loaded = sql.command("load", "loaded", "s3://bucket/load/*.parquet", **keys)
    assert loaded.splitlines()[1:] == [f"bucket/load/{name}.parquet: 2 rows" for name in "ab"]
    blob = (
        f"url('abfss://box@{ACCOUNT}.dfs.core.windows.net/own.csv', '{ACCOUNT}', '{ACCOUNT_KEY}')"
    )
    script = f"""INSERT INTO FUNCTION {blob} SELECT id FROM url('s3://bucket/load/*');
        SELECT sum(c1) FROM {blob} FORMAT TSV"""
    keys["AZURE_STORAGE_SERVICE_ENDPOINT"] = f"{azure}/{ACCOUNT}"
    assert sql.command("sql", "--data", tmp_path, "-q", script, **keys) == "6"


def test_gcs(sql, tmp_path):
    (tmp_path / "seed/bucket/d").mkdir(parents=True)
    for n in range(3):
        pq.write_table(pa.table({"id": [n, 10]}), tmp_path / f"seed/bucket/d/{n}.parquet")
    port = loopback.free_port()
    command = [TOOLS / "fake-gcs-server", "-scheme", "http", "-host", "127.0.0.1", "-port", port]
    command += ["-public-host", f"127.0.0.1:{port}", "-backend", "memory"]
    command += ["-data", tmp_path / "seed"]
    with loopback.running(command, tmp_path / "log", lambda: loopback.is_listening(port)):
        url = f"http://127.0.0.1:{port}"
        assert sql(f"SELECT sum(id) FROM gcs('{url}/bucket/d/2.parquet', 'id', 'secret')") == "12"
        query = "SELECT sum(id) FROM url('gs://bucket/d/*.parquet', NOSIGN) FORMAT TSV"
        own = ("sql", "--data", tmp_path / "data", "-q", query)
        assert sql.command(*own, STORAGE_EMULATOR_HOST=url) == "33"


@pytest.mark.skipif("WITH_HDFS" not in os.environ, reason="run .ci/sources --hdfs")
def test_hdfs(sql, tmp_path):
    port = loopback.free_port()
    cluster = Path(__file__).parent / "hdfs/Cluster.java"
    command = ["java", "-Duser.name=owner", "-cp", TOOLS / "hadoop/*", cluster, tmp_path, port]
    with loopback.running(
        command, tmp_path / "log", (tmp_path / "ready").exists, {"HADOOP_USER_NAME": "owner"}
    ):
        check_round_trip(sql, lambda path: f"url('hdfs://owner@127.0.0.1:{port}/{path}')", "hdfs")
        other = f"hdfs('hdfs://other@127.0.0.1:{port}/trip/new.csv')"
        sql.refuses(f"INSERT INTO FUNCTION {other} SELECT 1", "ACCESS_DENIED")
