"""Scans of Parquet in SeaweedFS on loopback, which `.ci/sources` installs."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import loopback
import sql_hits
from sql_suite import Query, Size, Suite

from database import Database

_QUERIES = {
    "count": "SELECT count() FROM {}",
    "three small numbers": "SELECT sum(campaign), count(), avg(width), max(region) FROM {}",
    "wide numbers": "SELECT sum(user), max(time) FROM {}",
    "few strings": "SELECT phone, count() AS c FROM {} GROUP BY phone ORDER BY c DESC, phone",
    "many strings": "SELECT count() FROM {} WHERE url LIKE '%ka%'",
    "filtered strings": "SELECT sum(length(url)), max(search) FROM {} WHERE campaign != 0",
    "one site": "SELECT count(), sum(length(url)) FROM {} WHERE site = 2",
    "all columns": "SELECT count() FROM {} WHERE NOT ignore(*)",
}


def suite(size: Size) -> Suite:
    """Each engine gets a fresh store that holds the table of the suite hits."""
    parquet = sql_hits.table(size.rows).parquet
    source: list[str] = []

    @contextmanager
    def store() -> Iterator[None]:
        from pyarrow import fs

        os.environ.update(AWS_EC2_METADATA_DISABLED="true", SEARCHD_ALLOW_HOSTS="127.0.0.1")
        with tempfile.TemporaryDirectory() as scratch, loopback.seaweedfs(Path(scratch)) as url:
            s3 = fs.S3FileSystem(
                endpoint_override=url,
                region="us-east-1",
                access_key=loopback.KEY,
                secret_key=loopback.SECRET,
                allow_bucket_creation=True,
            )
            s3.create_dir("bench")
            fs.copy_files(str(parquet), "bench/hits.parquet", destination_filesystem=s3)
            source.append(f"s3('{url}/bench/hits.parquet', '{loopback.KEY}', '{loopback.SECRET}')")
            yield

    def run(sql: str, database: Database) -> bytes:
        return database.execute(sql.format(source[-1]))

    # ClickHouse would otherwise remember a file's count.
    uncached = " SETTINGS use_cache_for_count_from_files = 0"
    queries = [
        Query(name, partial(run, sql), instead={"clickhouse": partial(run, sql + uncached)})
        for name, sql in _QUERIES.items()
    ]
    return Suite((), queries, around=store)
