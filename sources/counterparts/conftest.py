"""Starts searchd and the real servers that it is tested against, all on loopback."""

import http.client
import os
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import loopback
import pytest
from pyarrow.fs import S3FileSystem

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


class RefusedError(Exception):
    pass


class Searchd:
    def __init__(self, url, folder):
        self.url, self.folder, self.files = url, folder, folder / "data" / "user_files"

    def __call__(self, sql):
        try:
            with urllib.request.urlopen(f"{self.url}/?wait_end_of_query=1", sql.encode()) as answer:
                return answer.read().decode().strip().replace("\t", " ").replace("\n", "; ")
        except urllib.error.HTTPError as error:
            raise RefusedError(error.read().decode()) from None

    def refuses(self, sql, words):
        with pytest.raises(RefusedError, match=words) as refusal:
            self(sql)
        return str(refusal.value)

    def command(self, *args, **variables):
        done = subprocess.run(
            [os.environ["SEARCHD"], *map(str, args)],
            env={**os.environ, "SEARCHD_URL": self.url, **variables},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def records(self):
        tables = ("query_log", "tables", "databases", "processes")
        shown = "".join(self(f"SELECT * FROM system.{table}") for table in tables)
        return shown + (self.folder / "log").read_text()


@pytest.fixture(scope="session")
def sql(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("searchd"), loopback.free_port()
    command = [os.environ["SEARCHD"], "serve", "--data", folder / "data", "--log-level", "debug"]
    command += ["--listen", f"127.0.0.1:{port}", "--allow-host", "127.0.0.1"]
    with loopback.running(command, folder / "log", lambda: loopback.is_listening(port)):
        server = Searchd(f"http://127.0.0.1:{port}", folder)
        server.files.mkdir()
        yield server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with loopback.seaweedfs(tmp_path_factory.mktemp("s3")) as url:
        yield url


@pytest.fixture(scope="session")
def bucket(s3):
    keys = {"access_key": loopback.KEY, "secret_key": loopback.SECRET}
    files = S3FileSystem(
        endpoint_override=s3, region="us-east-1", allow_bucket_creation=True, **keys
    )
    files.create_dir("bucket")
    return files


@contextmanager
def serving(handler):
    handler.log_message = lambda *_: None
    with ThreadingHTTPServer(("127.0.0.1", loopback.free_port()), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def unreliable(url, fault):
    """Passes reads on to a server. fault(request) may answer "throttle", "cut" or "stop"."""

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            kind = fault(self)
            if kind == "throttle":
                return self.send_error(503)
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            connection.request(self.command, self.path, headers=dict(self.headers))
            answer = connection.getresponse()
            body = answer.read()
            connection.close()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                if name.lower() not in ("transfer-encoding", "connection"):
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write({"cut": body[: len(body) // 2 + 1], "stop": b""}.get(kind, body))
            return self.connection.shutdown(socket.SHUT_WR)

        def do_HEAD(self):
            self.do_GET()

    return serving(Proxy)
