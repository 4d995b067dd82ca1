"""Writes the vector and scalar files in this folder with pyarrow and NumPy, as users do."""

import bz2
import datetime
import decimal
import lzma
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
VECTORS = [[0.5, -1.0, 2.0], None, [3.0, 4.0, 0.25]]
FLOATS = {"half": pa.float16(), "float": pa.float32(), "double": pa.float64()}


def vectors() -> pa.Table:
    """The same vectors in every kind of list."""
    columns = {}
    for name, elem in FLOATS.items():
        kinds = {"list": pa.list_(elem), "large": pa.large_list(elem), "fixed": pa.list_(elem, 3)}
        for kind, list_type in kinds.items():
            columns[f"{kind}_{name}"] = pa.array(VECTORS).cast(list_type)
    return pa.table(columns)


def scalars() -> pa.Table:
    """One column of each other type."""
    return pa.table(
        {
            "id": pa.array([1, 2**64 - 1], pa.uint64()),
            "small": pa.array([300, None], pa.int16()),
            "ok": [True, False],
            "text": ["é", None],
            "kind": pa.array([None, "b"]).dictionary_encode(),
            "day": [datetime.date(2024, 1, 2), None],
            "at": pa.array([1700000000123, None], pa.timestamp("ms", "UTC")),
            "price": [decimal.Decimal("1.25"), None],
            "tags": [["a", None], []],
            "point": [{"x": 1, "y": "k"}, {"x": 2, "y": None}],
            "nothing": [None, None],
        }
    )


def save(name: str, table: pa.Table) -> None:
    """Writes a table as Parquet and as an Arrow file."""
    pq.write_table(table, HERE / f"{name}.parquet")
    with pa.ipc.new_file(HERE / f"{name}.arrow", table.schema) as writer:
        writer.write_table(table)


save("vectors", vectors())
save("scalars", scalars())
save("null_element", pa.table({"v": pa.array([[1, 2], None, [3, None]], pa.list_(pa.float32()))}))
with pa.ipc.new_stream(
    HERE / "vectors.arrows", vectors().schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
) as out:
    out.write_table(vectors(), max_chunksize=2)
np.save(HERE / "half.npy", np.array([[0.5, -1, 2], [3, 4, 0.25]], np.float16))
(HERE / "rows.csv.xz").write_bytes(lzma.compress(b'1,a,"[0.5,2]"\n', preset=9))
(HERE / "rows.csv.bz2").write_bytes(bz2.compress(b'1,a,"[0.5,2]"\n'))
