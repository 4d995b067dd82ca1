"""Runs outside servers on loopback, and among them SeaweedFS as an S3 store."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "searchd-ci", "sources")
KEY, SECRET = "tester", "seaweed-secret-key"

_PORTS = iter(range(18900, 19000))  # below those that the system hands out, which could be taken
_START_SECONDS = 180


def free_port() -> int:
    """Returns a port that nothing listens on, and never the same twice."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("no port is free")


def is_listening(port: int) -> bool:
    """Reports whether a port takes connections."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(
    command: Sequence[object],
    log: Path,
    is_ready: Callable[[], bool],
    variables: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Runs a server whose data is thrown away."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            env={**os.environ, **(variables or {})},
        ) as process,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.2)
            yield
        finally:
            process.kill()


@contextmanager
def seaweedfs(scratch: Path) -> Iterator[str]:
    """Serves S3 to the holder of KEY and SECRET, and yields its URL."""
    user = {
        "name": KEY,
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (scratch / "s3.json").write_text(json.dumps({"identities": [user]}))
    services = ("s3", "master", "volume", "filer")
    ports = {f"{name}.port{kind}": free_port() for name in services for kind in ("", ".grpc")}
    command = [
        *(TOOLS / "seaweedfs/bin/weed", "-logtostderr", "server", "-s3", f"-dir={scratch}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-volume.max=100", "-master.volumeSizeLimitMB=1000", "-master.electionTimeout=1s"),
        f"-s3.config={scratch}/s3.json",
        *(f"-{name}.localSocket={scratch}/{name}.sock" for name in ("s3", "filer")),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with running(command, scratch / "seaweedfs.log", lambda: is_listening(ports["s3.port"])):
        yield f"http://127.0.0.1:{ports['s3.port']}"
