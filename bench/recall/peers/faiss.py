"""faiss: the flat index, HNSW, and IVF-PQ FastScan refined on the original vectors."""

from collections.abc import Iterator
from pathlib import Path

import faiss

from exact import Vectors
from peers import BUILD_BEAM, GRAPH_DEGREE, PROBES, Setting, Sweep, beams, clusters

METRICS = {"cosine": faiss.METRIC_INNER_PRODUCT, "l2": faiss.METRIC_L2}
TRAINING_ROWS_PER_LIST = 40


def flat(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds the exact index."""
    index = faiss.IndexFlat(base.shape[1], METRICS[metric])
    _fill(index, base)
    return lambda k: iter([_setting(index, k, "exact")])


def hnsw(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds a graph over the original vectors."""
    index = faiss.IndexHNSWFlat(base.shape[1], GRAPH_DEGREE, METRICS[metric])
    index.hnsw.efConstruction = BUILD_BEAM
    _fill(index, base)

    def sweep(k: int) -> Iterator[Setting]:
        for beam in beams(k):
            index.hnsw.efSearch = beam
            yield _setting(index, k, f"efSearch={beam}")

    return sweep


def fastscan(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds an inverted file of 4-bit codes, one for every two dimensions."""
    rows, dimensions = base.shape
    lists = clusters(rows)
    codes = faiss.index_factory(dimensions, f"IVF{lists},PQ{dimensions // 2}x4fs", METRICS[metric])
    index = faiss.IndexRefineFlat(codes)
    index.train(base[: lists * TRAINING_ROWS_PER_LIST])
    _fill(index, base)

    def sweep(k: int) -> Iterator[Setting]:
        for probes in PROBES:
            factor = 4 if probes < 32 else 8
            faiss.extract_index_ivf(codes).nprobe = probes
            index.k_factor = factor
            yield _setting(index, k, f"nprobe={probes} k_factor={factor}")

    return sweep


def _fill(index: faiss.Index, base: Vectors) -> None:
    index.add(base)
    faiss.omp_set_num_threads(1)


def _setting(index: faiss.Index, k: int, config: str) -> Setting:
    return Setting(config, lambda queries: index.search(queries, k)[1])
