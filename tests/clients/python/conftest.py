import os
from uuid import uuid4

import clickhouse_connect
import pytest


@pytest.fixture
def connect():
    """Returns clients of the server at SEARCHD_PORT, all in one new database."""
    address = {"host": "127.0.0.1", "port": int(os.environ["SEARCHD_PORT"])}
    database = f"test_{uuid4().hex}"
    clickhouse_connect.get_client(**address).command(f"CREATE DATABASE {database}")
    return lambda **options: clickhouse_connect.get_client(**address, database=database, **options)


@pytest.fixture
def client(connect):
    return connect()
