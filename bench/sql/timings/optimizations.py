"""A query of each optimization's shape, with its setting on and off, on searchd and ClickHouse."""

from pathlib import Path

from sql_suite import Check, Query, Size, Suite, Table, generated

from timings import tpch

ANCHORED = r"^[a-z]+-[0-9]{4}_[A-Z]{2}\\.[a-z]+$"
WORDS = "['crate', 'bay', 'pallet', 'container', 'dock', 'manifest', 'bin']"

# Each table's definition, its rows as a share of --rows, and its columns in DuckDB's SQL over i.
GENERATED = {
    "names": (
        "(s String) ORDER BY ()",
        2,
        f"""{WORDS}[1 + (hash(i) % 7)::INT] || '-' || hash(i, 1) % 10000 || '_'
            || chr(65 + (hash(i, 2) % 26)::INT) || chr(65 + (hash(i, 3) % 27)::INT) || '.'
            || {WORDS}[1 + (hash(i, 4) % 7)::INT] AS s""",
    ),
    "events": (
        """(id Int64, seen Int64, score Int64, tag LowCardinality(String)) ORDER BY id
            SETTINGS add_minmax_index_for_numeric_columns = 1""",
        1,
        """i AS id, i + (hash(i) % 50000)::BIGINT AS seen, (hash(i, 1) >> 1)::BIGINT AS score,
            'tag ' || hash(i, 2) % 200 AS tag""",
    ),
    "newest": (
        "(ts Int64, id Int64) ORDER BY (ts DESC, id) SETTINGS allow_experimental_reverse_key = 1",
        0.5,
        "i // 3 AS ts, (hash(i) >> 1)::BIGINT AS id",
    ),
    "documents": (
        "(j JSON(kind String, a.b Int64, t Int64)) ORDER BY (j.kind, j.a.b, j.t)",
        0.1,
        """printf('{"kind":"k%d","a":{"b":%d},"t":%d,"extra%d":1}',
            hash(i) % 8, hash(i, 1) % 100, i, hash(i, 2) % 20) AS j""",
    ),
    "embeddings": (
        "(id Int64, v Array(Float32)) ORDER BY id",
        0.0003,
        "i AS id, [sin(i * x)::FLOAT FOR x IN range(1536)] AS v",
    ),
    "notes": (
        "(k Int64, note String) ORDER BY k",
        0.005,
        "i // 50 AS k, repeat(md5(i::VARCHAR), 16) AS note",
    ),
}

VECTORS = """CREATE OR REPLACE TABLE vectors (id Int64, v Array(Float32),
    INDEX near v TYPE vector_similarity('hnsw', 'L2Distance', 1536)) ORDER BY id"""


def _table(name: str, total: int) -> Table:
    definition, share, columns = GENERATED[name]
    rows, file = int(total * share), "rows.parquet"

    def write(folder: Path) -> None:
        import duckdb

        duckdb.sql(f"SELECT {columns} FROM range({rows}) t(i)").write_parquet(str(folder / file))

    return Table(name, definition, generated(f"optimizations-{name}-{rows}", write) / file)


def _switched(
    name: str,
    sql: str,
    *settings: str,
    on: object = 1,
    off: object = 0,
    check: Check = Check.ORDERED,
) -> Query:
    def under(value: object) -> str:
        return f"{sql} SETTINGS " + ", ".join(f"{setting} = {value!r}" for setting in settings)

    return Query(
        name, under(on), check, dict.fromkeys(("searchd off", "clickhouse off"), under(off))
    )


def _joins(size: Size) -> list[Query]:
    probes = size.rows * 2
    return [
        _switched(
            "parallel hash join",
            """SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)) AS revenue
            FROM lineitem, orders, customer
            WHERE c_mktsegment = 'BUILDING' AND c_custkey = o_custkey AND l_orderkey = o_orderkey
                AND o_orderdate < '1995-03-15' AND l_shipdate > '1995-03-15'
            GROUP BY l_orderkey ORDER BY revenue DESC LIMIT 10""",
            "join_algorithm",
            on="parallel_hash",
            off="hash",
        ),
        # The next two have no setting in either engine.
        Query(
            "shared table",
            f"""SELECT count() FROM numbers_mt({probes}) AS a
            JOIN numbers_mt({probes // 50}) AS b ON a.number = b.number""",
        ),
        Query(
            "packed references",
            "SELECT sum(a.seen - b.id) FROM events AS a JOIN events AS b ON a.score = b.score",
        ),
        _switched(
            "build side",
            "SELECT sum(l_quantity), sum(p_size) FROM part, lineitem WHERE p_partkey = l_partkey",
            "query_plan_join_swap_table",
            on="auto",
            off="false",
        ),
        _switched(
            "join order",
            """SELECT n_name, sum(l_extendedprice) FROM orders, lineitem, supplier, nation, region
            WHERE l_orderkey = o_orderkey AND l_suppkey = s_suppkey AND s_nationkey = n_nationkey
                AND n_regionkey = r_regionkey AND r_name = 'ASIA' AND o_orderdate < '1993-01-01'
            GROUP BY n_name ORDER BY n_name""",
            "query_plan_optimize_join_order_limit",
            on=10,
        ),
        _switched(
            "common terms of OR",
            """SELECT sum(l_extendedprice) FROM lineitem JOIN part
            ON p_partkey = l_partkey AND p_brand = 'Brand#12' AND l_quantity <= 11
            OR p_partkey = l_partkey AND p_brand = 'Brand#23' AND l_quantity BETWEEN 10 AND 20
            OR p_partkey = l_partkey AND p_brand = 'Brand#34' AND l_quantity BETWEEN 20 AND 30""",
            "optimize_extract_common_expressions",
        ),
        _switched(
            "OR push-down",
            """SELECT count(), max(c_comment) FROM customer JOIN nation ON c_nationkey = n_nationkey
            WHERE c_name LIKE 'Customer#0000001%' AND n_name = 'GERMANY'
               OR c_name LIKE 'Customer#0000002%' AND n_name = 'FRANCE'""",
            "use_join_disjunctions_push_down",
        ),
        _switched(
            "SEMI push-down",
            """SELECT count() FROM lineitem AS a SEMI LEFT JOIN lineitem AS b
            ON a.l_orderkey = b.l_orderkey AND a.l_suppkey = b.l_suppkey
                AND a.l_shipdate = b.l_shipdate
            WHERE a.l_shipdate BETWEEN '1995-01-01' AND '1995-03-01'""",
            "query_plan_filter_push_down",
        ),
        _switched(
            "runtime filters",
            """SELECT avg(o_totalprice) FROM orders, customer, nation
            WHERE c_custkey = o_custkey AND c_nationkey = n_nationkey AND n_name = 'FRANCE'""",
            "enable_join_runtime_filters",
        ),
        _switched(
            "pruning by the build side",
            """SELECT count(), sum(l_quantity) FROM lineitem JOIN orders ON l_orderkey = o_orderkey
            WHERE o_totalprice > 480000""",
            "enable_join_runtime_filters_index_analysis",
        ),
        _switched(
            "lazy replication",
            "SELECT sum(cityHash64(a.note)) FROM notes AS a JOIN notes AS b ON a.k = b.k",
            "enable_lazy_columns_replication",
        ),
    ]


def _orders() -> list[Query]:
    top_k = ("use_skip_indexes_for_top_k", "use_top_k_dynamic_filtering")
    return [
        _switched(
            "first groups in order",
            """SELECT l_orderkey, sum(l_quantity) FROM lineitem
            GROUP BY l_orderkey ORDER BY l_orderkey LIMIT 10""",
            "optimize_aggregation_in_order",
        ),
        _switched(
            "all groups in order",
            """SELECT count() FROM
            (SELECT l_orderkey FROM lineitem GROUP BY l_orderkey HAVING sum(l_quantity) > 300)""",
            "optimize_aggregation_in_order",
        ),
        _switched(
            "trivial GROUP BY LIMIT",
            "SELECT score FROM events GROUP BY score LIMIT 10",
            "optimize_trivial_group_by_limit_query",
            check=Check.ROW_COUNT,
        ),
        _switched(
            "descending key",
            "SELECT * FROM newest ORDER BY ts DESC, id LIMIT 10",
            "optimize_read_in_order",
            *top_k,
        ),
        _switched(
            "against the key",
            "SELECT * FROM events WHERE tag = 'tag 7' ORDER BY id DESC LIMIT 100",
            "optimize_read_in_order",
            *top_k,
        ),
        _switched("top-N skipping", "SELECT * FROM events ORDER BY score DESC LIMIT 10", *top_k),
        _switched(
            "DISTINCT LowCardinality",
            "SELECT DISTINCT tag FROM events",
            "optimize_distinct_in_order",
            check=Check.UNORDERED,
        ),
        _switched(
            "DISTINCT LowCardinality, filtered",
            "SELECT DISTINCT tag FROM events WHERE score % 3 = 0",
            "optimize_distinct_in_order",
            check=Check.UNORDERED,
        ),
    ]


def _patterns() -> list[Query]:
    calls = {
        "anchored match": f"countIf(match(s, '{ANCHORED}'))",
        "extract": "sum(length(extract(s, '^[a-z]+-([0-9]+)_')))",
        "replaceRegexpOne": r"sum(length(replaceRegexpOne(s, '^([a-z]+)-[0-9]+', '\\1')))",
        "LIKE": "countIf(s LIKE 'c%-1_3%.b_n')",
    }
    return [
        _switched(name, f"SELECT {call} FROM names", "compile_regular_expressions")
        for name, call in calls.items()
    ]


def _storage() -> list[Query]:
    def insert(on_insert: int) -> str:
        return f"""INSERT INTO vectors SETTINGS materialize_skip_indexes_on_insert = {on_insert}
            SELECT * FROM embeddings"""

    return [
        _switched(
            "JSON subcolumns as keys",
            """SELECT count(), sum(j.t) FROM documents
            WHERE j.kind = 'k3' AND j.a.b = 42 AND j.t > 1000""",
            "use_primary_key",
        ),
        _switched(
            "distinctJSONPaths",
            "SELECT distinctJSONPaths(j) FROM documents",
            "optimize_functions_to_subcolumns",
        ),
        _switched(
            "automatic minmax",
            "SELECT count(), max(score) FROM events WHERE seen BETWEEN 200000 AND 260000",
            "use_skip_indexes",
            "use_primary_key",
        ),
        Query(
            "skip index built later",
            insert(0),
            Check.NONE,
            dict.fromkeys(("searchd off", "clickhouse off"), insert(1)),
            before=[VECTORS],
        ),
    ]


def suite(size: Size) -> Suite:
    """Compares searchd with the settings on against itself and ClickHouse both ways."""
    return Suite(
        [*tpch.tables(size.scale), *(_table(name, size.rows) for name in GENERATED)],
        [*_joins(size), *_orders(), *_patterns(), *_storage()],
        ("searchd off", "clickhouse", "clickhouse off"),
    )
