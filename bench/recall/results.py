"""Measurements, and the JSON file in which runs accumulate them."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Answer:
    """The rows that one query returned, nearest first."""

    ids: list[int]
    distances: list[float] = field(default_factory=list)
    bytes_read: int | None = None


@dataclass(frozen=True)
class Result:
    """One configuration of one engine at one k, or the reason that it did not run."""

    suite: str = ""
    dataset: str = ""
    engine: str = ""
    case: str = ""
    config: str = ""
    k: int | None = None
    recall: float | None = None
    qps: float | None = None
    p50_ms: float | None = None
    p99_ms: float | None = None
    bytes_read: float | None = None
    build_s: float | None = None
    memory_bytes: int | None = None
    queries: int | None = None
    answers: list[Answer] = field(default_factory=list)
    error: str = ""

    def supersedes(self, old: "Result") -> bool:
        """Tells whether this result, from a later run, takes an old one's place."""
        if (self.suite, self.dataset, self.engine) != (old.suite, old.dataset, old.engine):
            return False
        if old.error:
            return old.case in ("", self.case)
        return self.case == old.case and (self.k == old.k or bool(self.error))


@dataclass
class Results:
    """Everything measured on one machine."""

    machine: str = ""
    bandwidth_gbps: float | None = None
    rows: list[Result] = field(default_factory=list)

    def merge(self, new: list[Result]) -> None:
        """Adds results, dropping the older ones that they repeat."""
        self.rows = [old for old in self.rows if not any(r.supersedes(old) for r in new)] + new

    @staticmethod
    def load(path: Path) -> "Results":
        """Reads a results file; a missing one is empty."""
        if not path.exists():
            return Results()
        saved = json.loads(path.read_text())
        if saved["version"] != FORMAT_VERSION:
            raise ValueError(f"{path} has format {saved['version']}, not {FORMAT_VERSION}")
        rows = [
            Result(**row | {"answers": [Answer(**answer) for answer in row["answers"]]})
            for row in saved["rows"]
        ]
        return Results(saved["machine"], saved["bandwidth_gbps"], rows)

    def save(self, path: Path) -> None:
        """Replaces the results file in one step."""
        staged = path.with_suffix(".tmp")
        staged.write_text(json.dumps({"version": FORMAT_VERSION} | asdict(self)) + "\n")
        staged.replace(path)
