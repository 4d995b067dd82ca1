"""One driver per peer. A library's driver has a Builder for each index that it offers."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exact import Vectors

# The graph parameters that hnswlib's documentation starts from, given to each HNSW that has no
# advice of its own.
GRAPH_DEGREE = 16
BUILD_BEAM = 200
PROBES = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)


@dataclass(frozen=True)
class Setting:
    """One point of a sweep."""

    config: str
    search: Callable[[Vectors], Any]  # from a matrix of queries to their ids, a row each
    batch: bool = False  # all queries in one call on all cores, rather than one at a time on one


# A Sweep takes k and yields settings from fast to accurate; each holds until the next is taken.
Sweep = Callable[[int], Iterator[Setting]]
# A Builder takes the vectors, the metric and an empty folder. Cosine vectors have unit length.
Builder = Callable[[Vectors, str, Path], Sweep]


def beams(k: int) -> list[int]:
    """Returns the beam widths over which to sweep a graph."""
    widths = (16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 2048)
    return [k, *(width for width in widths if width > k)]


def clusters(rows: int) -> int:
    """Returns the number of lists for an inverted file: the least that faiss advises."""
    return min(int(4 * math.sqrt(rows)), rows // 40)
