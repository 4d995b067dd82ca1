"""A collection of generated articles, with skewed words and clustered vectors."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import server
from exact import Vectors

NAME = "articles"
DIMENSIONS = 256
FIELDS: dict[str, dict[str, object]] = {
    "id": {"type": "uint64"},
    "lang": {"type": "keyword"},
    "author": {"type": "uint64"},
    "views": {"type": "uint64"},
    "body": {"type": "text"},
    "v": {"type": "vector", "dimensions": DIMENSIONS},
}
LANGUAGES = np.array(["en"] * 10 + ["de"] * 5 + ["fr"] * 3 + ["it", "nl"])

_WORDS, _WORDS_PER_BODY, _TOPICS, _FREE_DIMENSIONS, _CHUNK_ROWS = 50_000, 16, 200, 24, 50_000


class Articles:
    """Makes rows and queries of one distribution."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self._topics = self._normal(_TOPICS, _FREE_DIMENSIONS)
        self._basis = self._normal(_FREE_DIMENSIONS, DIMENSIONS)

    def vectors(self, count: int) -> Vectors:
        """Returns vectors that, as embeddings do, vary in far fewer directions than they have."""
        topics = self._topics[self.random.integers(_TOPICS, size=count)]
        free = topics + self._normal(count, _FREE_DIMENSIONS)
        return free @ self._basis + self._normal(count, DIMENSIONS)

    def texts(self, count: int, words: int) -> list[str]:
        """Returns texts whose words follow Zipf's law."""
        ranks = (_WORDS ** self.random.random((count, words))).astype(int)
        return [" ".join(f"w{rank}" for rank in text) for text in ranks.tolist()]

    def table(self, first: int, count: int) -> pa.Table:
        """Returns the rows with consecutive ids."""
        vectors = pa.FixedSizeListArray.from_arrays(self.vectors(count).ravel(), DIMENSIONS)
        columns = {
            "id": np.arange(first, first + count),
            "lang": self.random.choice(LANGUAGES, count),
            "author": self.random.integers(max(count, first) // 10 + 1, size=count),
            "views": self.random.geometric(0.001, count),
            "body": self.texts(count, _WORDS_PER_BODY),
            "v": vectors,
        }
        return pa.table(columns)

    def documents(self, first: int, count: int) -> list[dict[str, object]]:
        """Returns such rows as REST takes them."""
        rows = self.table(first, count).to_pylist()
        return [row | {"v": server.encoded(np.array(row["v"]))} for row in rows]

    def chunks(self, rows: int) -> Iterator[pa.Table]:
        """Yields that many rows, with ids from 0."""
        for first in range(0, rows, _CHUNK_ROWS):
            yield self.table(first, min(_CHUNK_ROWS, rows - first))

    def fill(self, running: server.Searchd, rows: int, scratch: Path) -> None:
        """Makes the collection, and waits for its indexes."""
        path = scratch / "articles.parquet"
        with pq.ParquetWriter(path, self.table(0, 1).schema, use_dictionary=False) as writer:
            for chunk in self.chunks(rows):
                writer.write_table(chunk)
        server.Rest(running.connection, NAME).prepare("", {"fields": FIELDS}, "PUT")()
        running.load(NAME, path)
        path.unlink()
        running.execute(f"OPTIMIZE TABLE {NAME} FINAL")

    def _normal(self, rows: int, columns: int) -> Vectors:
        return self.random.standard_normal((rows, columns), np.float32)
