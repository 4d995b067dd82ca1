"""Where the benchmarks keep what they download and build, outside the repository."""

import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(os.environ.get("SEARCHD_BENCH_CACHE", "~/.cache/searchd-bench")).expanduser()
REPOSITORY = Path(__file__).resolve().parents[2]


def debian_package(name: str) -> Path:
    """Returns the folder holding a Debian package's files, which it fetches on first use."""
    folder = ROOT / "debian" / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run(["apt-get", "-qq", "download", name], cwd=scratch, check=True)
            (archive,) = Path(scratch).glob("*.deb")
            subprocess.run(["dpkg-deb", "-x", archive, "files"], cwd=scratch, check=True)
            Path(scratch, "files").rename(folder)
    return folder
