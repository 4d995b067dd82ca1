"""The RaBitQ authors' library: SymphonyQG, HNSW and IVF."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from rabitqlib import HnswIndex, IvfIndex, SymqgIndex

from exact import Vectors
from peers import PROBES, Setting, Sweep, beams, clusters
from resources import CORES

METRICS: dict[str, Literal["ip", "l2"]] = {"cosine": "ip", "l2": "l2"}
BITS = 9  # the default, 7, levels off short of recall 0.99


def symphonyqg(base: Vectors, metric: str, _: Path, bits: int = 32) -> Sweep:
    """Builds the graph that keeps a vector and its neighbours' codes in each node."""
    index = SymqgIndex(base.shape[1], nbits=bits, metric=METRICS[metric])
    index.add(base, num_threads=len(CORES))
    return lambda k: _settings(index, k, "ef_search", beams(k))


def symphonyqg_codes(base: Vectors, metric: str, folder: Path) -> Sweep:
    """Builds the same graph with 8-bit codes in place of the vectors."""
    return symphonyqg(base, metric, folder, bits=8)


def hnsw(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds a graph over codes."""
    index = HnswIndex(base.shape[1], nbits=BITS, metric=METRICS[metric])
    index.add(base, num_threads=len(CORES), fast_quantization=True)
    return lambda k: _settings(index, k, "ef_search", beams(k))


def ivf(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds an inverted file of codes."""
    index = IvfIndex(base.shape[1], clusters(len(base)), nbits=BITS, metric=METRICS[metric])
    index.add(base, num_threads=len(CORES), fast_quantization=True)
    return lambda k: _settings(index, k, "nprobe", PROBES)


def _settings(
    index: SymqgIndex | HnswIndex | IvfIndex, k: int, parameter: str, values: Iterable[int]
) -> Iterator[Setting]:
    def setting(value: int) -> Setting:
        return Setting(f"{parameter}={value}", lambda queries: index.search(queries, k, value)[0])

    return map(setting, values)
