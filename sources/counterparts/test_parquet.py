"""Files that Arrow's C++ writer made, in every layout, against the same rows as JSON."""

import datetime
import json
import random
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ROWS = 20_000
MAKERS = {
    "tiny": (pa.int8(), lambda r: r.randint(-128, 127)),
    "short": (pa.uint16(), lambda r: r.randint(0, 65535)),
    "unsigned": (pa.uint32(), lambda r: r.getrandbits(32)),
    "huge": (pa.uint64(), lambda r: r.getrandbits(64)),
    "signed": (pa.int64(), lambda r: r.randint(-3, 3)),
    "same": (pa.int32(), lambda _: 7),
    "real": (pa.float64(), lambda r: r.randint(-999, 999) / 8),
    "flag": (pa.bool_(), lambda r: r.random() < 0.5),
    "few": (pa.string(), lambda r: r.choice(["", "a", "é", "zz"])),
    "many": (pa.string(), lambda r: "x" * r.randint(0, 20) + str(r.random())),
    "price": (pa.decimal128(7, 2), lambda r: Decimal(r.randint(-99999, 99999)) / 100),
    "wide": (pa.decimal128(28, 3), lambda r: Decimal(r.randint(-(10**27), 10**27)) / 1000),
    "day": (pa.date32(), lambda r: datetime.date.fromordinal(r.randint(710000, 740000))),
    "list": (pa.list_(pa.int32()), lambda r: [r.randint(0, 9)] * r.randint(0, 2)),
}
TYPES = (
    "UInt32 Int8 UInt16 UInt32 UInt64 Int64 Int32 Float64 Bool String String "
    "Decimal(7, 2) Decimal(28, 3) Date32 Array(Int32)"
)


@pytest.fixture(scope="module")
def table(sql):
    r = random.Random(1)
    columns = {"n": pa.array(range(ROWS), pa.uint32())}
    for name, (kind, make) in MAKERS.items():
        gaps = (n > 12_000 or (n > 5000 and r.random() < 0.3) for n in range(ROWS))
        columns[name] = pa.array(
            [None if gap and name != "list" else make(r) for gap in gaps], kind
        )
    table = pa.table(columns)
    lines = (json.dumps(row, default=str) for row in table.to_pylist())
    (sql.files / "rows.jsonl").write_text("\n".join(lines))
    return table


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"use_dictionary": False, "compression": "zstd", "data_page_size": 999},
        {"data_page_version": "2.0", "row_group_size": 3001, "store_decimal_as_integer": True},
        {"dictionary_pagesize_limit": 2000, "data_page_size": 500, "write_batch_size": 77},
        {"use_dictionary": False, "column_encoding": {"n": "DELTA_BINARY_PACKED"}},
    ],
)
def test_layouts(sql, table, layout):
    pq.write_table(table, sql.files / "rows.parquet", **layout)
    described = sql("DESCRIBE file('rows.parquet') SETTINGS describe_compact_output = 1").split(
        "; "
    )
    plain = [c.split(" ", 1)[1].replace("Nullable(", "") for c in described]
    assert " ".join(t if t.count("(") == t.count(")") else t[:-1] for t in plain) == TYPES
    parquet, expected = (
        "file('rows.parquet')",
        f"file('rows.jsonl', auto, '{', '.join(described)}')",
    )
    conditions = ["1", "n BETWEEN 3000 AND 3001", "huge > 18440000000000000000", "few > 'z'"]
    conditions += [
        "unsigned > 4290000000",
        "price < -990",
        "day = '1970-01-02'",
        "tiny IN (-128, 5)",
    ]
    for where in conditions:
        ours, theirs = (sql(f"SELECT * FROM {f} WHERE {where}") for f in (parquet, expected))
        assert ours.split("; ") == theirs.split("; "), where
    defaults = "file('rows.parquet', Parquet, 'SAME Int64, absent String')"
    zeros = sql(f"SELECT count() FROM {defaults} WHERE SAME = 0 AND absent = ''")
    assert zeros == str(table["same"].null_count)
