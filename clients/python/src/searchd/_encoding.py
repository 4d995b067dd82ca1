"""How values and documents travel. Vectors never become decimal text."""

import binascii
import datetime
import io
import json
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

PIECE_BYTES = 1 << 20
VECTOR = pa.list_(pa.float32())


class ArrowStream(Protocol):
    """Anything that exports Arrow: a pyarrow table, batch or reader, a pandas or Polars frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Documents = NDArray[Any] | ArrowStream | Mapping[str, Any] | Iterable[Mapping[str, Any]]


def _plain(value: object) -> object:
    if isinstance(value, np.datetime64):
        return str(np.datetime_as_string(value, unit="us", timezone="UTC"))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"cannot send a value of type {type(value).__name__}")


to_json = json.JSONEncoder(default=_plain, separators=(",", ":"), allow_nan=False).encode


def vector_text(vector: ArrayLike) -> str:
    """Returns base64 of little-endian float32."""
    array = np.asarray(vector, dtype="<f4")
    if array.ndim != 1:
        raise ValueError(f"a vector has one axis, and this has the shape {array.shape}")
    return binascii.b2a_base64(array.tobytes(), newline=False).decode()


def npy(matrix: NDArray[Any]) -> Iterator[bytes | memoryview]:
    """Yields an npy file of the rows, a piece at a time, since they may be mapped from disk."""
    dtype = matrix.dtype.newbyteorder("<")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": dtype.str, "fortran_order": False, "shape": matrix.shape}
    )
    yield header.getvalue()
    step = max(1, PIECE_BYTES // max(1, matrix[:1].nbytes))
    for start in range(0, len(matrix), step):
        yield np.ascontiguousarray(matrix[start : start + step], dtype).data.cast("B")


def ndjson(rows: Iterable[Mapping[str, Any]], vectors: Container[str]) -> Iterator[bytes]:
    """Yields a line for each row, many to a piece."""
    piece = bytearray()
    for row in rows:
        document = {
            name: vector_text(value) if name in vectors and value is not None else value
            for name, value in row.items()
        }
        piece += to_json(document).encode() + b"\n"
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece)


def batches_of(table: Any) -> pa.RecordBatchReader:
    """Returns a reader of an ArrowStream, or of columns by name."""
    if isinstance(table, Mapping):
        table = pa.table({name: _column(values) for name, values in table.items()})
    elif hasattr(table, "iloc"):
        return _frame_batches(table)
    return pa.RecordBatchReader.from_stream(table)


def _frame_batches(frame: Any) -> pa.RecordBatchReader:
    """Converts a pandas frame's vectors a piece at a time, which is several times as fast."""
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index()
    vectors = {
        name: values.to_numpy()
        for name, values in frame.items()
        if len(values) and _is_float32_vector(values.iloc[0])
    }
    rest = pa.Table.from_pandas(frame.drop(columns=list(vectors)), preserve_index=False)
    if not vectors:
        return rest.to_reader()
    schema = pa.schema([*rest.schema, *((str(name), VECTOR) for name in vectors)])
    step = 1 + PIECE_BYTES // (1 + sum(values[0].nbytes for values in vectors.values()))

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, len(frame), step):
            lists = [_lists(values[start : start + step].tolist()) for values in vectors.values()]
            yield from pa.table(
                [*rest.slice(start, step).columns, *lists], schema=schema
            ).to_batches()

    return pa.RecordBatchReader.from_batches(schema, batches())


def _lists(rows: list[Any]) -> Any:
    """Copies whole vectors where it can; pyarrow would append their elements one by one."""
    if not all(map(_is_float32_vector, rows)):
        return pa.array(rows, VECTOR, from_pandas=True)
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, np.concatenate(rows))


def _is_float32_vector(value: object) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == np.float32 and value.ndim == 1


def _column(values: Any) -> Any:
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(pa.array(values.reshape(-1)), values.shape[1])
    return values


def arrow_stream(batches: pa.RecordBatchReader) -> Iterator[bytes]:
    """Yields Arrow's streaming format, in batches small enough to stay in cache."""
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, batches.schema) as writer:
        for batch in batches:
            step = max(1, batch.num_rows * PIECE_BYTES // max(1, batch.nbytes))
            for start in range(0, batch.num_rows, step):
                writer.write_batch(batch.slice(start, step))
                yield sink.getvalue()
                sink.seek(0)
                sink.truncate()
    yield sink.getvalue()


def parameter_text(value: object, *, nested: bool = False) -> str:
    """Returns a query parameter as a TabSeparated field."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.astype("M8[us]").tolist() if value.dtype.kind == "M" else value.tolist()
    match value:
        case None:
            return "NULL" if nested else r"\N"
        case bool():
            return str(value).lower()
        case int() | float():
            return repr(value)
        case list() | tuple():
            items = ",".join(parameter_text(item, nested=True) for item in value)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        case datetime.datetime() if value.tzinfo:
            return parameter_text(value.isoformat(), nested=nested)
        case Mapping():
            pairs = (
                ":".join(parameter_text(x, nested=True) for x in pair) for pair in value.items()
            )
            return "{" + ",".join(pairs) + "}"
        case bytes():
            text = "".join(rf"\x{byte:02x}" for byte in value)
        case _:
            text = str(value).translate(_ESCAPES)
    return f"'{text}'" if nested else text


_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
