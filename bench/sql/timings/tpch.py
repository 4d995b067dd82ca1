"""The 22 queries of TPC-H, on data from tpchgen-cli. The results are not audited TPC-H results."""

import re
import subprocess
import sys
from pathlib import Path

from sql_suite import Query, Size, Suite, Table, generated

MONEY = "Decimal(15, 2)"
LABEL = "LowCardinality(String)"  # what DuckDB's dictionary compression finds by itself

DEFINITIONS = {
    "region": "(r_regionkey Int32, r_name String, r_comment String) ORDER BY r_regionkey",
    "nation": """(n_nationkey Int32, n_name String, n_regionkey Int32, n_comment String)
        ORDER BY n_nationkey""",
    "supplier": f"""(s_suppkey Int32, s_name String, s_address String, s_nationkey Int32,
        s_phone String, s_acctbal {MONEY}, s_comment String) ORDER BY s_suppkey""",
    "customer": f"""(c_custkey Int32, c_name String, c_address String, c_nationkey Int32,
        c_phone String, c_acctbal {MONEY}, c_mktsegment {LABEL}, c_comment String)
        ORDER BY c_custkey""",
    "part": f"""(p_partkey Int32, p_name String, p_mfgr {LABEL}, p_brand {LABEL}, p_type {LABEL},
        p_size Int32, p_container {LABEL}, p_retailprice {MONEY}, p_comment String)
        ORDER BY p_partkey""",
    "partsupp": f"""(ps_partkey Int32, ps_suppkey Int32, ps_availqty Int32, ps_supplycost {MONEY},
        ps_comment String) ORDER BY (ps_partkey, ps_suppkey)""",
    "orders": f"""(o_orderkey Int32, o_custkey Int32, o_orderstatus {LABEL}, o_totalprice {MONEY},
        o_orderdate Date, o_orderpriority {LABEL}, o_clerk String, o_shippriority Int32,
        o_comment String) ORDER BY o_orderkey""",
    "lineitem": f"""(l_orderkey Int32, l_partkey Int32, l_suppkey Int32, l_linenumber Int32,
        l_quantity {MONEY}, l_extendedprice {MONEY}, l_discount {MONEY}, l_tax {MONEY},
        l_returnflag {LABEL}, l_linestatus {LABEL}, l_shipdate Date, l_commitdate Date,
        l_receiptdate Date, l_shipinstruct {LABEL}, l_shipmode {LABEL}, l_comment String)
        ORDER BY (l_orderkey, l_linenumber)""",
}


def tables(scale: float) -> list[Table]:
    """Returns the eight tables, each sorted by its primary key."""
    command = [str(Path(sys.executable).with_name("tpchgen-cli")), "parquet", f"-s{scale}"]
    folder = generated(f"tpch-{scale}", lambda to: subprocess.check_call([*command, f"-o{to}"]))
    return [Table(name, text, folder / f"{name}.parquet") for name, text in DEFINITIONS.items()]


def suite(size: Size) -> Suite:
    """Compares with ClickHouse and DuckDB. All three get the same text."""
    script = re.sub(r"--.*\n", "", Path(__file__).with_suffix(".sql").read_text())
    texts = script.format(fraction=f"{0.0001 / size.scale:.10f}").split(";")[:-1]
    queries = [
        Query(f"Q{number}", f"{sql} SETTINGS join_use_nulls = 1", instead={"duckdb": sql})
        for number, sql in enumerate(texts, 1)
    ]
    return Suite(tables(size.scale), queries, ("clickhouse", "duckdb"))
