"""Builds the program that runs each text search library, and reads what it prints."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cache

HERE = Path(__file__).resolve().parent
BUILT = cache.ROOT / "text"
LUCENE = "10.6.0"


def _searchd() -> list[str]:
    program = BUILT / "searchd"
    subprocess.run(["go", "build", "-o", program, "./searchd"], cwd=HERE, check=True)
    return [str(program)]


def _tantivy() -> list[str]:
    subprocess.run(
        ["cargo", "build", "--quiet", "--release", "--locked", "--target-dir", BUILT / "tantivy"],
        cwd=HERE / "tantivy",
        env=os.environ | {"RUSTFLAGS": "-C target-cpu=native"},
        check=True,
    )
    return [str(BUILT / "tantivy/release/tantivy-driver")]


def _lucene_jar(name: str) -> str:
    jar = BUILT / f"{name}-{LUCENE}.jar"
    if not jar.exists():
        artifact = f"-Dartifact=org.apache.lucene:{name}:{LUCENE}"
        fetch = ["mvn", "-B", "-q", "dependency:copy", artifact, f"-DoutputDirectory={BUILT}"]
        subprocess.run(fetch, cwd=BUILT, check=True)
    return str(jar)


def _lucene() -> list[str]:
    jars = [_lucene_jar("lucene-core"), _lucene_jar("lucene-analysis-common")]
    java = Path(os.environ["JAVA_HOME"], "bin/java") if "JAVA_HOME" in os.environ else "java"
    return [
        *(str(java), "-Xms4g", "-Xmx4g", "-XX:+UseParallelGC"),
        *("--add-modules=jdk.incubator.vector", "--enable-native-access=ALL-UNNAMED"),
        *("-cp", os.pathsep.join(jars), str(HERE / "lucene/Driver.java")),
    ]


COMMANDS: dict[str, Callable[[], list[str]]] = {
    "searchd": _searchd,
    "tantivy": _tantivy,
    "lucene": _lucene,
}


@dataclass(frozen=True)
class Answer:
    """What a library made of one query."""

    micros: float
    found: int
    best: float


@dataclass(frozen=True)
class Run:
    """One library's index, and its answers in the order of the queries."""

    index_seconds: float
    index_bytes: int
    answers: list[Answer]


def run(engine: str, passages: Path, queries: Path, seconds: float) -> Run:
    """Times each query as its median over the later half of the passes; the rest is warm-up."""
    BUILT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=BUILT) as folder:
        command = [*COMMANDS[engine](), str(passages), str(queries), folder, str(seconds)]
        index, *lines = subprocess.check_output(command, text=True).splitlines()
    passes: dict[int, list[Answer]] = {}
    for line in lines:
        _, number, nanos, found, best = line.split()
        answer = Answer(int(nanos) / 1e3, int(found), float(best))
        passes.setdefault(int(number), []).append(answer)
    answers = [
        Answer(statistics.median(a.micros for a in of[len(of) // 2 :]), of[0].found, of[0].best)
        for of in passes.values()
    ]
    _, elapsed, size = index.split()
    return Run(float(elapsed), int(size), answers)
