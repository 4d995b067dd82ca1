"""turbovec's scan of 4-bit codes. Alone it stops short of high recall, so NumPy rescores."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from turbovec import TurboQuantIndex

from exact import Vectors
from peers import Setting, Sweep

CALIBRATION_ROWS = 1024


def scan(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds the codes alone."""
    index = _codes(base, metric)
    return lambda k: iter([Setting("4 bits", lambda queries: index.search(queries, k)[1])])


def rescored(base: Vectors, metric: str, _: Path) -> Sweep:
    """Builds the codes, beside a copy of the vectors that counts towards its memory."""
    index, originals = _codes(base, metric), base.copy()

    def sweep(k: int) -> Iterator[Setting]:
        def search(queries: Vectors) -> NDArray[np.int64]:
            ids: NDArray[np.int64] = index.search(queries, shortlist)[1][0]
            return ids[np.argsort(originals[ids] @ queries[0])[: -k - 1 : -1]]

        for factor in (1.2, 1.5, 2, 4):
            shortlist = int(k * factor)
            yield Setting(f"4 bits, shortlist={shortlist}", search)

    return sweep


def _codes(base: Vectors, metric: str) -> TurboQuantIndex:
    if metric != "cosine":
        raise NotImplementedError("turbovec ranks by inner product only")
    os.environ["RAYON_NUM_THREADS"] = "1"  # one pool serves both build and search
    index = TurboQuantIndex(dim=base.shape[1], bit_width=4)
    index.calibrate(base[:CALIBRATION_ROWS])  # the rows are in random order
    index.add(base)
    index.prepare()
    return index
