"""HTTP on the standard library alone: richer clients take longer than a search does."""

import json
import os
import re
import ssl
from collections.abc import Iterable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPSConnection
from urllib.parse import urlsplit

Body = bytes | Iterable[bytes | memoryview] | None


class Error(Exception):
    """The server's refusal. code is its class, such as UNKNOWN_TABLE, and row counts from 1."""

    def __init__(
        self,
        detail: str,
        status: int = 0,
        code: str | None = None,
        field: str | None = None,
        row: int | None = None,
    ) -> None:
        super().__init__(detail)
        self.status = status
        self.code = code
        self.field = field
        self.row = row


class Transport:
    """The connections to one server. Threads and forked processes may share it."""

    def __init__(
        self, url: str, password: str | None, timeout: float | None, tls: ssl.SSLContext | None
    ) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError("the URL must begin with http:// or https:// and a host")
        if self._url.username is not None:
            raise ValueError("give the password as an argument, not in the URL")
        self._prefix = self._url.path.rstrip("/")
        self._headers = {"Authorization": f"Bearer {password}".encode()} if password else {}
        self._timeout = timeout
        self._tls = tls
        self._idle: dict[int, list[HTTPConnection]] = {}  # by process id

    def ask(self, method: str, path: str, body: bytes | None = None) -> bytes:
        """Sends a request that may be repeated, as it is if a kept connection proves closed."""
        idle = self._idle.setdefault(os.getpid(), [])
        try:
            connection = idle.pop()
        except IndexError:
            connection = self._connect()
        was_open = connection.sock is not None
        try:
            return self._exchange(connection, method, path, body, "application/json")
        except (ConnectionError, ssl.SSLEOFError):
            if not was_open:
                raise
            return self._exchange(connection, method, path, body, "application/json")
        finally:
            idle.append(connection)

    def send_once(self, path: str, body: Body, content_type: str) -> bytes:
        """Posts a request that must not be repeated, on a connection of its own."""
        with closing(self._connect()) as connection:
            return self._exchange(connection, "POST", path, body, content_type)

    def close(self) -> None:
        for connection in self._idle.pop(os.getpid(), []):
            connection.close()

    def _connect(self) -> HTTPConnection:
        if self._url.scheme == "https":
            return HTTPSConnection(self._url.netloc, timeout=self._timeout, context=self._tls)
        return HTTPConnection(self._url.netloc, timeout=self._timeout)

    def _exchange(
        self, connection: HTTPConnection, method: str, path: str, body: Body, content_type: str
    ) -> bytes:
        try:
            if connection.sock is None:
                connection.connect()
            headers = {"Content-Type": content_type.encode(), **self._headers}
            # A server that refuses a long upload stops reading it, and its answer says why.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request(method, self._prefix + path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        except BaseException:
            connection.close()
            raise
        if response.status >= 300:
            raise _refusal(response.status, response.getheader("Content-Type", ""), answer)
        return answer


def _refusal(status: int, content_type: str, body: bytes) -> Error:
    if content_type == "application/problem+json":
        problem = json.loads(body)
        return Error(problem["detail"], status, *map(problem.get, ("code", "field", "row")))
    text = body.decode(errors="replace").strip()
    code = re.search(r"\((\w+)\) \(version [^)]*\)$", text)
    return Error(text or f"the server answered {status}", status, code[1] if code else None)
