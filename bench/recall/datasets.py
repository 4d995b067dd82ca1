"""Builds the benchmarks' data sets: python bench/recall/datasets.py [NAME ...]."""

import argparse
import gzip
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

import cache
import corpus
import embedding
from exact import Vectors
from workload import Dataset

QUERIES = 1_000


@dataclass(frozen=True)
class Source:
    """Vectors, of which the last QUERIES are held out, and the texts they stand for."""

    vectors: Vectors
    metric: str
    texts: list[str] | None = None


def _minilm() -> Source:
    texts = corpus.passages(corpus.CORE, 200_000 + QUERIES, max_chars=120)
    return Source(embedding.minilm(texts), "cosine", texts)


def _wordllama() -> Source:
    texts = corpus.passages(corpus.ALL, 1_000_000 + QUERIES, max_chars=400)
    return Source(embedding.wordllama(texts), "cosine", texts)


def _fashion() -> Source:
    def images(prefix: str) -> NDArray[np.uint8]:
        (path,) = cache.debian_package("dataset-fashion-mnist").rglob(f"{prefix}-images-*.gz")
        pixels = np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16)
        return pixels.reshape(-1, 28 * 28)

    return Source(np.vstack([images("train"), images("t10k")[:QUERIES]], dtype=np.float32), "l2")


def _synthetic(dimensions: int) -> Source:
    shape = (1_000_000 + QUERIES, dimensions)
    vectors = np.random.default_rng(corpus.SEED).standard_normal(shape, np.float32)
    return Source(embedding.normalized(vectors), "cosine")


BUILDERS: dict[str, Callable[[], Source]] = {
    "minilm": _minilm,
    "fashion": _fashion,
    "wordllama": _wordllama,
    "synthetic768": partial(_synthetic, 768),
    "synthetic1536": partial(_synthetic, 1536),
}
DEFAULT = ["minilm", "fashion", "wordllama", "synthetic768"]


def build(name: str) -> None:
    """Writes a data set into the cache, with its passages if it has any."""
    source = BUILDERS[name]()
    folder = cache.ROOT / name
    folder.mkdir(parents=True, exist_ok=True)
    if source.texts:
        _write_texts(folder / "passages.parquet", source.texts[:-QUERIES])
        _write_texts(folder / "queries.parquet", source.texts[-QUERIES:])
    Dataset.save(name, source.vectors[:-QUERIES], source.vectors[-QUERIES:], source.metric)


def _write_texts(path: Path, texts: list[str]) -> None:
    table = pa.table({"id": np.arange(len(texts), dtype=np.uint64), "text": texts})
    pq.write_table(table, path, compression="zstd")


def main() -> None:
    """Builds the named data sets that the cache lacks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=DEFAULT, help=f"any of {', '.join(BUILDERS)}")
    for name in parser.parse_args().names:
        if name not in BUILDERS:
            parser.error(f"unknown data set {name}")
        if not Dataset.exists(name):
            build(name)
        print(cache.ROOT / name, flush=True)


if __name__ == "__main__":
    main()
