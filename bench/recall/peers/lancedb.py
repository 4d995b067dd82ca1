"""LanceDB's IVF_HNSW_SQ, the index that it advises for recall and latency together."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import IvfHnswSq

from exact import Vectors
from peers import Setting, Sweep, beams

ROWS_PER_PARTITION = 1 << 20
BUILD_BEAM = 150
REFINE_FACTOR = 2


def hnsw(base: Vectors, metric: str, folder: Path) -> Sweep:
    """Writes a table and indexes it."""
    vectors = pa.FixedSizeListArray.from_arrays(base.ravel(), base.shape[1])
    table = lancedb.connect(folder).create_table("bench", pa.table({"vector": vectors}))
    distance: Any = metric
    partitions = max(1, len(base) // ROWS_PER_PARTITION)
    config = IvfHnswSq(distance, num_partitions=partitions, ef_construction=BUILD_BEAM)
    table.create_index("vector", config=config)

    def sweep(k: int) -> Iterator[Setting]:
        def search(queries: Vectors) -> Any:
            query = table.search(queries[0]).distance_type(distance).ef(beam).limit(k)
            if refine:
                query = query.refine_factor(REFINE_FACTOR)
            # In a table of one fragment a row's id is its position, so no column is read.
            return np.asarray(query.select(["_distance"]).with_row_id(True).to_arrow()["_rowid"])

        for beam in beams(k)[::2]:
            refine = beam > 4 * k  # the 8-bit codes limit recall only once the beam is wide
            yield Setting(f"ef={beam}" + (f" refine={REFINE_FACTOR}" if refine else ""), search)

    return sweep
