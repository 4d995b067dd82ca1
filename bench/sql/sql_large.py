"""Random tables large enough for the fast paths, and queries that aim at those paths."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from sql_grammar import FRAMES, JOINS, SCALARS, SET_OPERATIONS, VALUES, Generator, Node

ROWS = {"t": 130_000, "u": 100_000, "v": 9_000, "r": 100_000}  # r replaces rows of one id
KEYS = 60_000  # values of a join key, so that a row has few partners

# Columns that joins match, by family: their types, and their value for a number n below KEYS.
LINKS = {
    "ref": (
        ["UInt32", "Int32", "Int64", "Nullable(Int64)", "Nullable(UInt16)", "Int128"],
        ["{n}", "{n} - 900", "{n} * 3"],
    ),
    "far": (["UInt64", "Nullable(UInt64)"], ["intHash64({n})", "bitShiftLeft(toUInt64({n}), 40)"]),
    "name": (
        ["String", "Nullable(String)", "LowCardinality(String)"],
        ["toString({n})", "concat('http://a.b/', repeat('é/', {n} % 9), hex({n}))"],
    ),
}
# Values of a kind that are mostly distinct, for a number n below 2^31.
SPREAD = {
    "int": ["{n} % 100", "{n} % 70000 - 300", "{n}"],
    "float": ["({n} % 9000 - 500) / 8"],
    "dec": ["toDecimal64({n} % 900000 - 5000, 2) / 100"],
    "str": ["concat(['a', 'ab', 'B c,', ''][{n} % 4 + 1], toString({n} % 5000))"],
    "date": ["toDate('2019-01-01') + {n} % 2000"],
    "time": ["toDateTime(1600000000 + {n} % 130000000, 'UTC')"],
}
ODD_FLOATS = "[nan, inf, -inf, -0., 0., NULL]"
SORTING_KEYS = (
    "id; id DESC; (ref0, id); (ref0 DESC, name0); (name0, ref1); (str0, int0 DESC, id);"
    "(date0, ref1); (enum0, time0); (odd, id); (bool0, far0); tuple()"
)
PARTITIONS = ("", "", "PARTITION BY id % 3", "PARTITION BY intDiv(id, 50000)")
DIRECTIONS = ("", "", "DESC", "DESC", "NULLS FIRST", "DESC NULLS FIRST")
SETTINGS = (
    "join_use_nulls = 1",
    "max_bytes_before_external_join = 300000",
    "max_bytes_before_external_group_by = 900000, max_bytes_before_external_sort = 900000",
    "max_block_size = 5000",
)
_ODD_RANGE = re.compile(r"\(((?:\w\.)?odd) ")
_EXISTS = re.compile(r"EXISTS \(SELECT 1 FROM (\w) WHERE ([^)]*)\)")
_VALUE = re.compile(r"id ([<>]) \(SELECT (\S+) FROM (\w) WHERE ([^)]*)\)")


class LargeGenerator(Generator):
    """Its tables have several parts and deleted rows, and its queries have short answers."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._links = {
            f"{family}{i}": (self._random.choice(types), value)
            for family, (types, values) in LINKS.items()
            for value in [self._random.choice(values)]
            for i in (0, 1)
        }
        self._sorting_key = self._random.choice(SORTING_KEYS.split(";")).strip()

    def tables(self) -> Iterator[str]:
        """Yields the statements that create the tables, fill them and delete from them."""
        pick = self._random.choice
        for table, rows in ROWS.items():
            columns = list(self._filled_columns())
            listed = ", ".join(f"{name} {type_}" for name, type_, _ in columns)
            values = ", ".join(f"CAST({value} AS {type_})" for _, type_, value in columns)
            key = self._sorting_key if table == "t" else pick(SORTING_KEYS.split(";"))
            engine, id_ = f"MergeTree {pick(PARTITIONS)} ORDER BY {key}", "number"
            if table == "r":
                engine, id_ = "ReplacingMergeTree ORDER BY id", "number * 7 % 70001"
            yield f"DROP TABLE IF EXISTS {table}"
            yield (
                f"CREATE TABLE {table} (id UInt32, {listed}) ENGINE = {engine}"
                " SETTINGS allow_nullable_key = 1, allow_experimental_reverse_key = 1"
            )
            cuts = [0, rows // 2 + pick([0, 1, 77]), rows - rows // 8, rows - pick([1, 900]), rows]
            for start, end in pairwise(cuts):
                source = f"numbers({start}, {end - start})"
                yield f"INSERT INTO {table} SELECT {id_}, {values} FROM {source}"
            gone = pick(["id % 11 = 3", "id BETWEEN 8000 AND 25000", "id < 70 OR id % 4099 = 0"])
            yield f"DELETE FROM {table} WHERE {gone}"

    def query(self) -> Node:
        """Returns a query. Its rows are in a set order if its kind is 'ordered'."""
        pick = self._random.choice
        self._prefixes = [""]
        text = pick([self._one_table, self._one_table, self._joined, self._nested])()
        if self._random.random() < 0.2:
            text += f" SETTINGS {pick(SETTINGS)}"
        return self._fill("ordered" if "LIMIT" in text else "query", text, 3)

    def for_clickhouse(self, sql: str) -> str:
        """Keeps ClickHouse's indexes off NaN, and spells correlated subqueries as joins."""
        sql = _ODD_RANGE.sub(r"(identity(\1) ", sql)
        sql = _EXISTS.sub(r"(id IN (SELECT t.id FROM t JOIN \1 ON \2))", sql)
        grouped = r"id IN (SELECT t.id FROM t JOIN \3 ON \4 GROUP BY t.id HAVING t.id \1 \2)"
        return _VALUE.sub(grouped, sql)

    def _filled_columns(self) -> Iterator[tuple[str, str, str]]:
        pick = self._random.choice
        for kind, named in self._columns.items():
            for name, type_ in named.items():
                signed = "UInt" not in type_
                listed = ", ".join(v if signed else v.lstrip("-") for v in VALUES[kind])
                few = f"[{listed}][{{n}} % {len(VALUES[kind])} + 1]"
                yield name, type_, self._column(type_, pick([few, *SPREAD.get(kind, [])]), 2**31)
        for name, (type_, value) in self._links.items():
            yield name, type_, self._column(type_, value, KEYS)
        odd = f"if({{n}} % 4000 < 6, {ODD_FLOATS}[{{n}} % 4000 + 1], {{n}} / 4 - 100)"
        yield "odd", "Nullable(Float64)", self._column("", odd, KEYS)

    def _column(self, type_: str, value: str, limit: int) -> str:
        pick, salt = self._random.choice, self._random.randrange(10**6)
        scattered = f"intHash64(number + {salt})"
        orders = [scattered, scattered, "number", "intDiv(number, 3)", "(200000 - number)"]
        if limit > KEYS:
            orders.append(f"intHash64(intDiv(number, {pick([50, 9000])}) + {salt})")
        value = value.format(n=f"toInt64({pick(orders)} % {limit})")
        if "Nullable" not in type_:
            return value
        missing = pick([f"{scattered} % 5 = 0", "number % 30000 < 9000", "number = 8192"])
        return f"if({missing}, NULL, {value})"

    def _one_table(self) -> str:
        pick = self._random.choice
        table = pick(["t", "t", "t", "t", "u", "r FINAL"])
        source = (
            f"{table} {pick(['', 'WHERE <bool>', 'WHERE <range>', 'WHERE <range> AND <bool>'])}"
        )
        limit = f"LIMIT {pick(['1', '9', '300', '5 OFFSET 9000'])}"
        a, b = self._order_columns()
        order = f"{a} {pick(DIRECTIONS)}, {b} {pick(DIRECTIONS)}"
        # ClickHouse's answer depends on its plan where 0 and -0 are keys.
        keys = ", ".join(dict.fromkeys(c for c in (a, b)[: pick([1, 2])] if c != "odd")) or "id"
        down = pick(DIRECTIONS)
        by_keys = ", ".join(f"{key} {down}" for key in keys.split(", "))
        grouped = f"SELECT {keys}, <aggregate> AS x FROM {source} GROUP BY {keys}"
        digest = f"count(), sum(cityHash64(toString(({keys}, n))))"
        return pick([
            f"SELECT <aggregates> FROM {source}",
            f"SELECT <aggregates> FROM {table} WHERE <range> {pick(['AND', 'OR'])} <range>",
            f"SELECT id, <results> FROM {source} ORDER BY {order}, id {limit}",
            f"SELECT id, {a} FROM {source} ORDER BY {a} {down}, id {pick(['', 'DESC'])} {limit}",
            f"SELECT id FROM {source} ORDER BY <key> {down}, id {limit}",
            f"SELECT count(), sum(id) FROM (SELECT id FROM {source} ORDER BY {order}"
            f" {limit.replace('5 OFFSET', '')} WITH TIES)",
            f"SELECT id, <results> FROM {table} WHERE <bool> AND id % 401 = 7",
            f"SELECT id, <results> FROM {table} WHERE id BETWEEN 8000 AND 8400",
            f"{grouped} ORDER BY {by_keys} {limit}",
            f"{grouped} ORDER BY count() DESC, {by_keys} {limit}",
            f"SELECT <key> AS k, <aggregates> FROM {source} GROUP BY k ORDER BY k {down} {limit}",
            f"SELECT {digest} FROM (SELECT {keys}, sum(id) AS n FROM {source} GROUP BY {keys})",
            f"SELECT {digest} FROM (SELECT DISTINCT {keys}, 1 AS n FROM {source})",
            f"SELECT {digest} FROM (SELECT {keys}, count() AS n FROM {source}"
            f" GROUP BY ROLLUP({keys}))",
            f"SELECT DISTINCT {keys} FROM {source} ORDER BY {by_keys} {limit}",
            f"SELECT id FROM {source} ORDER BY {order}, id LIMIT 2 BY {keys} {limit}",
            "SELECT count(), sum(cityHash64(id, toString(x)))"
            f" FROM (SELECT id, <str> AS x FROM {source})",
            f"SELECT id, <window> OVER (PARTITION BY {pick(list(self._links))}, intDiv(id, 99)"
            f" ORDER BY id {pick(FRAMES)}) FROM {source} ORDER BY id {limit}",
        ])  # fmt: skip

    def _order_columns(self) -> list[str]:
        pick = self._random.choice
        others = ["id", "odd", *self._links, *(pick(list(self._columns[k])) for k in SCALARS)]
        stored = self._sorting_key.strip("()").replace(" DESC", "").split(", ")
        stored = stored if stored != ["tuple"] and self._random.random() < 0.6 else []
        return [*stored, *self._random.sample(others, 2)][:2]

    def _joined(self) -> str:
        pick = self._random.choice
        first, *others = names = self._random.sample(list(ROWS), pick([2, 2, 3, 3, 4]))
        source, visible = self._side(first), [first]
        for name in others:
            on = self._on(pick(visible), name)
            kind = pick([*JOINS, *JOINS, "INNER", "INNER", "LEFT ASOF", "ASOF", "partial"])
            if "ASOF" in kind:
                left = pick(visible)
                on = f"{self._equal(left, name)} AND {left}.id {pick(['<', '>='])} {name}.id"
            if kind != "partial":
                visible.append(name)
            elif len(names) == 2 and pick([True, False]):
                kind, visible = f"RIGHT {pick(['SEMI', 'ANTI', 'ANY'])}", [name]
            else:  # which partner such a join takes is not determined, so none is read
                kind = f"LEFT {pick(['SEMI', 'ANTI', 'ANY'])}"
            source += f" {kind} JOIN {self._side(name)} ON {on}"
        self._prefixes = [f"{name}." for name in visible]
        where = pick(["", "WHERE <bool>", "WHERE <range>", "WHERE <range> AND <range>"])
        where = pick([where, where, where, "WHERE (<range> AND <range>) OR (<range> AND <bool>)"])
        ids = ", ".join(f"{name}.id" for name in visible)
        totals = f"count(), sum(cityHash64(toString(({ids}, <column>))))"
        return pick([
            f"SELECT {totals} FROM {source} {where}",
            f"SELECT {totals} FROM {source} {where}",
            f"SELECT count() FROM {source} {where}",
            f"SELECT <key> AS k, {totals} FROM {source} {where} GROUP BY k ORDER BY k LIMIT 20",
            f"SELECT {ids}, <results> FROM {source} {where} ORDER BY {ids} LIMIT 20",
        ])  # fmt: skip

    def _side(self, name: str) -> str:
        table = "r FINAL" if name == "r" else name
        start = self._random.randrange(ROWS[name])
        kept = self._random.choice(
            [f"id BETWEEN {start} AND {start + 50}", "id % 13 = 1", "id < 0"]
        )
        whole = [table] * 3
        return self._random.choice([*whole, f"(SELECT * FROM {table} WHERE {kept}) AS {name}"])

    def _equal(self, left: str, right: str) -> str:
        pick = self._random.choice
        family = pick([*LINKS, "ref", "id"])
        if family == "id":
            return f"{left}.{pick(['id', 'ref0'])} = {right}.id"
        return f"{left}.{family}{pick('01')} = {right}.{family}{pick('01')}"

    def _on(self, left: str, right: str) -> str:
        pick = self._random.choice
        equal, side = self._equal(left, right), pick([left, right])
        second = pick(list(self._columns[pick(SCALARS)]))
        return pick([
            *[equal] * 5,
            f"{equal} AND {left}.{second} {pick(['=', '=', '<=>', '<', '!='])} {right}.{second}",
            f"{equal} AND {left}.id % 7 < {right}.id % 5",
            f"{equal} AND {side}.id % 3 = 1",
            f"{left}.id = {right}.id + {pick([1, 8192])}",
            f"({equal} OR {self._equal(left, right)})",
        ])  # fmt: skip

    def _nested(self) -> str:
        pick = self._random.choice
        inner, negated = pick(["u", "v"]), pick(["", "NOT"])
        family = pick(list(LINKS))
        a, b = f"{family}{pick('01')}", f"{family}{pick('01')}"
        linked = f"FROM {inner} WHERE {self._equal('t', inner)}"
        linked += pick(["", f" AND {inner}.id % 3 = 0", f" AND {inner}.id > t.id"])
        value = pick(["count()", f"max({inner}.id)", f"sum({inner}.id)"])
        totals = "SELECT count(), sum(id) FROM t WHERE"
        return pick([
            f"{totals} {a} {negated} IN (SELECT {b} FROM {inner} WHERE <range>)",
            f"{totals} <any> {negated} IN (SELECT <any> FROM {inner} WHERE <range>)",
            f"{totals} <range> AND {negated} EXISTS (SELECT 1 {linked})",
            f"{totals} <range> OR {negated} EXISTS (SELECT 1 {linked})",
            f"{totals} id {pick('<>')} (SELECT {value} {linked})",
            f"SELECT count(), sum(n), sum(id) FROM t {pick(JOINS)} JOIN (SELECT {b} AS k,"
            f" count() AS n FROM {inner} GROUP BY k) AS g ON {a} = k WHERE <range>",
            f"SELECT count(), sum(n), sum(id) FROM (SELECT {b} AS k, count() AS n FROM t"
            f" GROUP BY k) AS g {pick(JOINS)} JOIN {inner} ON {a} = k WHERE <range>",
            f"SELECT count(), uniqExact(x) FROM (SELECT {a} AS x FROM t WHERE <range>"
            f" {pick(SET_OPERATIONS)} SELECT {b} FROM {inner})",
            "SELECT x, <aggregate> FROM t ARRAY JOIN <arr> AS x WHERE <range>"
            " GROUP BY x ORDER BY x LIMIT 20",
        ])  # fmt: skip

    def _make(self, kind: str, depth: int) -> Node:
        pick = self._random.choice
        if kind == "column":
            names = [*self._links, *self._columns[pick(list(self._columns))]]
            return Node(kind, pick(self._prefixes) + pick(names))
        if kind == "range":
            return Node("bool", self._range(pick(self._prefixes)))
        node = super()._make(kind, depth)
        # The median of many rows is an estimate.
        return replace(node, text=node.text.replace("median(", "medianExact("))

    def _range(self, prefix: str) -> str:
        """Returns a condition that marks and indexes can serve."""
        pick = self._random.choice
        name = pick([*self._order_columns(), "id"])
        family, column = name.rstrip("0123"), prefix + name
        numbers = [pick([0, 8191, 8192, self._random.randrange(KEYS)]) for _ in range(2)]
        if name in self._links:
            low, high = (self._links[name][1].format(n=n) for n in sorted(numbers))
        else:
            low, high = (pick(VALUES.get(family, [str(n)])) for n in sorted(numbers))
        return pick([
            f"{column} {pick(['<', '<=', '=', '!=', '>', '>='])} {high}",
            f"NOT ({column} {pick(['<', '>='])} {high})",
            f"{column} {pick(['', 'NOT'])} BETWEEN {low} AND {high}",
            f"{column} {pick(['', 'NOT'])} IN ({low}, {high})",
            f"{column} IS {pick(['', 'NOT'])} NULL",
        ]).join("()")  # fmt: skip
