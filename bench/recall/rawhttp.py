"""A keep-alive HTTP/1.1 client that adds only microseconds to a request prepared ahead."""

import re
import socket
from dataclasses import dataclass

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)
_CHUNKED = re.compile(rb"\r\ntransfer-encoding: *chunked", re.IGNORECASE)


class HTTPError(Exception):
    """The server refused a request."""


@dataclass(slots=True)
class Response:
    """A response's status line and headers, unparsed, and its body."""

    head: bytes
    body: bytes

    def header(self, name: str) -> str:
        """Returns the value of a header that must be there."""
        for line in self.head.decode().split("\r\n"):
            key, _, value = line.partition(":")
            if key.lower() == name.lower():
                return value.strip()
        raise HTTPError(f"the response has no {name} header")


class Connection:
    """One connection to a port of this machine."""

    def __init__(self, port: int) -> None:
        self._port = port
        self._open()

    def reopen(self) -> None:
        """Connects anew, for after a wait that may have outlasted the server's patience."""
        self.close()
        self._open()

    def _open(self) -> None:
        self._socket = socket.create_connection(("127.0.0.1", self._port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._buffer = b""

    def request(self, method: str, path: str, body: str, content_type: str) -> bytes:
        """Returns the bytes of a request, for send."""
        payload = body.encode()
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\n"
            f"Content-Type: {content_type}\r\nContent-Length: {len(payload)}\r\n\r\n"
        )
        return head.encode() + payload

    def send(self, request: bytes) -> Response:
        """Sends a request and waits for the whole of a successful response."""
        self._socket.sendall(request)
        head = self._until(b"\r\n\r\n")
        if length := _LENGTH.search(head):
            body = self._exactly(int(length[1]))
        else:
            body = self._chunks() if _CHUNKED.search(head) else b""
        if not head.startswith(b"HTTP/1.1 2"):
            raise HTTPError(f"{head[9:12].decode()} {body.decode(errors='replace')}")
        return Response(head, body)

    def close(self) -> None:
        """Closes the connection."""
        self._socket.close()

    def _chunks(self) -> bytes:
        chunks = []
        while size := int(self._until(b"\r\n"), 16):
            chunks.append(self._exactly(size))
            self._exactly(2)
        while self._until(b"\r\n"):  # trailers
            pass
        return b"".join(chunks)

    def _until(self, mark: bytes) -> bytes:
        while mark not in self._buffer:
            self._buffer += self._read(65_536)
        taken, _, self._buffer = self._buffer.partition(mark)
        return taken

    def _exactly(self, size: int) -> bytes:
        taken, self._buffer = self._buffer[:size], self._buffer[size:]
        while len(taken) < size:
            taken += self._read(size - len(taken), socket.MSG_WAITALL)
        return taken

    def _read(self, most: int, flags: int = 0) -> bytes:
        data = self._socket.recv(most, flags)
        if not data:
            raise ConnectionError("the server closed the connection")
        return data
