"""A server for the tests: the searchd on PATH, with the demo and a password."""

import os
import subprocess

import pytest

PASSWORD = "for the tests"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    command = ["searchd", "serve", "--demo", "--listen", "127.0.0.1:0", "--data", data]
    env = {**os.environ, "SEARCHD_PASSWORD": PASSWORD}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.fixture(autouse=True)
def environment(url, monkeypatch):
    monkeypatch.setenv("SEARCHD_URL", url)
    monkeypatch.setenv("SEARCHD_PASSWORD", PASSWORD)
