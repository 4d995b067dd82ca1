"""The true nearest neighbours, by brute force in float64."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Ids = NDArray[np.int32]

BLOCK_ROWS = 16_384


def distances(rows: Vectors, queries: Vectors, metric: str) -> NDArray[np.float64]:
    """Returns each query's distance to each row: cosine distance, or squared l2."""
    wide_rows, wide_queries = rows.astype(np.float64), queries.astype(np.float64)
    row_squares = np.einsum("ij,ij->i", wide_rows, wide_rows)
    query_squares = np.einsum("ij,ij->i", wide_queries, wide_queries)[:, None]
    if metric == "cosine":
        cosines = (wide_queries / np.sqrt(query_squares)) @ (wide_rows.T / np.sqrt(row_squares))
        return np.asarray(1 - cosines)
    return np.asarray(query_squares + row_squares - 2 * wide_queries @ wide_rows.T)


def nearest(base: Vectors, queries: Vectors, metric: str, k: int) -> Ids:
    """Returns the row numbers of each query's k nearest rows, nearest first."""
    best = np.empty((len(queries), 0))
    ids = np.empty((len(queries), 0), np.intp)
    for start in range(0, len(base), BLOCK_ROWS):
        block = distances(base[start : start + BLOCK_ROWS], queries, metric)
        keep = np.argpartition(block, min(k, block.shape[1]) - 1, axis=1)[:, :k]
        best = np.hstack([best, np.take_along_axis(block, keep, axis=1)])
        ids = np.hstack([ids, keep + start])
    order = np.lexsort((ids, best), axis=1)[:, :k]
    return np.take_along_axis(ids, order, axis=1).astype(np.int32)
