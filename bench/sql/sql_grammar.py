"""Random tables, and random queries over them whose answers are fully determined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random

TABLES = ("t", "u")
ROWS = 30

# Each kind of value has column types, and the literals that fill them.
TYPES = {
    "int": ["Int8", "Int32", "Int64", "UInt8", "UInt16", "UInt64", "Int128"],
    "float": ["Float64", "Float32"],
    "dec": ["Decimal(9, 2)", "Decimal(18, 4)", "Decimal(30, 3)"],
    "str": ["String", "LowCardinality(String)"],
    "date": ["Date", "Date32"],
    "time": ["DateTime('UTC')", "DateTime64(3, 'UTC')"],
    "bool": ["Bool"],
    "enum": ["Enum8('a' = 1, 'b' = 2, 'ab' = -3)"],
    "uuid": ["UUID"],
    "arr": ["Array(Int32)"],
    "map": ["Map(String, Int32)"],
}
VALUES = {
    "int": ["0", "1", "2", "3", "7", "100", "127", "-1", "-5"],
    "float": ["0.", "0.5", "-1.25", "3.", "100.75"],
    "dec": ["0", "1.5", "-2.25", "10", "99.75"],
    "str": ["''", "'a'", "'ab'", "'B c'", "'12'", "'é'", "'a,b'"],
    "date": ["'2024-02-29'", "'2023-12-31'", "'2000-01-01'", "'2024-03-10'"],
    "time": ["'2024-02-29 23:59:59'", "'2023-12-31 00:00:00'", "'2001-09-09 01:46:40'"],
    "bool": ["true", "false"],
    "enum": ["'a'", "'b'", "'ab'"],
    "uuid": [f"'0000000{a}-0000-0000-0000-00000000000{b}'" for a, b in ("12", "21", "00")],
    "arr": ["[]", "[1]", "[3, 1, 2]", "[0, 0, -4]"],
    "map": ["map()", "map('a', 1)", "map('ab', 2, 'a', -3)"],
}
SCALARS = [kind for kind in TYPES if kind not in ("arr", "map")]

# <kind> is an expression of that kind; <same> is of the kind being made; <any> is one scalar kind.
ANY_KIND = (
    "if(<bool>, <same>, <same>); coalesce(<same>, <same>); nullIf(<same>, <same>);"
    "greatest(<same>, <same>); least(<same>, <same>); CASE WHEN <bool> THEN <same> END"
)
EXPRESSIONS = {
    "int": "(<int> + <int>); (<int> - <int>); (<int> * <int>); (<int> % 7); intDiv(<int>, 3);"
    "abs(<int>); negate(<int>); bitAnd(<int>, <int>); length(<str>); length(<arr>); <arr>[2];"
    "position(<str>, <str>); toYear(<date>); toDayOfWeek(<date>); toHour(<time>); <map>['a'];"
    "dateDiff('day', <date>, <date>); toInt32OrNull(<str>); toInt64(<dec>); arraySum(<arr>);"
    "toInt8(<enum>); sign(<float>); toInt16(<int>); indexOf(<arr>, <int>);"
    "toUnixTimestamp(<time>); toYYYYMM(<date>); toISOWeek(<date>); toQuarter(<time>);"
    "dateDiff('month', <time>, <time>); lengthUTF8(<str>); bitOr(<int>, <int>); arrayMax(<arr>);"
    "arrayCount(x -> x > <int>, <arr>); toUInt8OrZero(<str>); cityHash64(<str>); <arr>[-1];"
    "toInt64(<time> - <time>); (<date> - <date>); intDivOrZero(toInt64(<int>), toInt64(<int>));"
    "(<int>, <str>).1; toHour(toTimeZone(<time>, 'Asia/Tokyo'))",
    "float": "(<float> + <int>); (<float> * <float>); (<int> / 4); round(<float>, 1);"
    "floor(<float>); sqrt(abs(<float>)); toFloat64(<dec>); (<float> - <float>);"
    "ceil(<float>); toFloat64OrZero(<str>); arrayAvg(<arr>); pow(<float>, 2); toFloat32(<int>)",
    "dec": "(<dec> + <dec>); (<dec> - <int>); (<dec> * 3); (<dec> / 4); round(<dec>, 1);"
    "abs(<dec>); toDecimal64(<int>, 2); negate(<dec>); floor(<dec>); toDecimal64(<float>, 2)",
    "str": "concat(<str>, <str>); upper(<str>); substring(<str>, 2, 2); toString(<any>);"
    "replaceAll(<str>, 'a', 'xy'); trim(<str>); left(<str>, 1); hex(<str>); toTypeName(<any>);"
    "toString(<arr>); formatDateTime(<time>, '%F %H'); (<str> || toString(<any>));"
    "lowerUTF8(<str>); leftPad(<str>, 4, '*'); splitByChar(',', <str>)[1]; toJSONString(<any>);"
    "extract(<str>, '[a-z]+'); replaceRegexpAll(<str>, '[ab]', '-'); arrayStringConcat(<arr>, '/');"
    "CASE <int> WHEN 1 THEN <str> WHEN 2 THEN 'two' ELSE <str> END; CAST(<enum> AS String)",
    "date": "(<date> + 40); addMonths(<date>, 1); toStartOfMonth(<date>); toDate(<time>);"
    "toMonday(<date>); (<date> - INTERVAL 1 YEAR); toStartOfWeek(<date>); toLastDayOfMonth(<date>);"
    "toStartOfQuarter(<time>); dateTrunc('month', <time>)",
    "time": "(<time> + 3600); toStartOfHour(<time>); addDays(<time>, 2); toStartOfDay(<time>);"
    "toStartOfInterval(<time>, INTERVAL 15 MINUTE); (<time> + INTERVAL 1 MONTH);"
    "toDateTime(greatest(<date>, toDate(0)))",
    "bool": "(<any> = <any>); (<any> < <any>); (<any> >= <any>); (<any> != <any>);"
    "(<int> < <float>); (<dec> > <int>); (<bool> AND <bool>); (<bool> OR <bool>); (NOT <bool>);"
    "(<any> IS NULL); (<int> IN (1, 2, -5)); (<str> NOT IN ('a', '')); (<str> LIKE 'a%');"
    "(<int> BETWEEN <int> AND <int>); has(<arr>, <int>); empty(<str>); (<enum> = 'a');"
    "startsWith(<str>, <str>); mapContains(<map>, 'ab'); (<int> IN (SELECT id FROM u));"
    "(toValidUTF8(<str>) ILIKE '%B%'); match(<str>, '^a.?$'); (<any> <=> <any>);"
    "(<date> < toTimeZone(<time>, 'Asia/Tokyo'));"
    "hasAny(arrayFilter(x -> x IS NOT NULL, <arr>), arrayFilter(x -> x IS NOT NULL, <arr>));"
    "(<date> >= '2024-01-01'); (<time> < '2024-01-01 00:00:00'); (<date> < <time>);"
    "((<int>, <str>) IN ((1, 'a'), (0, ''))); arrayExists(x -> x = <int>, <arr>)",
    "arr": "arraySort(<arr>); arrayConcat(<arr>, <arr>); arrayMap(x -> x + <int>, <arr>);"
    "arrayFilter(x -> x > 0, <arr>); arraySlice(<arr>, 2); mapValues(<map>); arrayDistinct(<arr>);"
    "arrayReverse(<arr>); arrayPushBack(<arr>, 4); arrayCumSum(<arr>); arrayCompact(<arr>)",
}
AGGREGATES = (
    "count(); count(<any>); sum(<int>); sum(<float>); sum(<dec>); avg(<int>); avg(<dec>);"
    "min(<any>); max(<any>); uniqExact(<any>); count(DISTINCT <any>); sumIf(<int>, <bool>);"
    "countIf(<bool>); argMax(<any>, id); arraySort(groupArray(<any>)); median(<float>);"
    "quantileExact(0.3)(<int>); varPop(<float>); sumArray(<arr>); maxOrNull(<any>); sumMap(<map>);"
    "sumForEach(<arr>); finalizeAggregation(maxState(<any>)); minIf(<any>, <bool>);"
    "avgIf(<float>, <bool>); sum(DISTINCT <int>); argMin(<any>, id); groupBitOr(<int>);"
    "arraySort(groupUniqArray(<any>)); uniqExact(<any>, <any>); sum(<bool>); maxMap(<map>)"
)
WINDOWS = (
    "row_number(); rank(); dense_rank(); sum(<int>); count(<any>); min(<any>); avg(<float>);"
    "lagInFrame(<any>); first_value(<any>); last_value(<any>); max(<any>); groupArray(<any>)"
)
FRAMES = ("", "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING", "ROWS UNBOUNDED PRECEDING")
JOINS = ("INNER", "LEFT", "RIGHT", "FULL")
SUBTOTALS = ("ROLLUP", "CUBE")
SET_OPERATIONS = ("UNION ALL", "UNION DISTINCT", "INTERSECT DISTINCT", "EXCEPT DISTINCT")
_HOLE = re.compile(r"<(\w+)>")


@dataclass(frozen=True)
class Node:
    """Text with a <hole> for each child. Nodes of one kind can stand in for each other."""

    kind: str
    text: str
    children: tuple["Node", ...] = ()

    def __str__(self) -> str:
        children = iter(self.children)
        return _HOLE.sub(lambda _: str(next(children)), self.text)

    def smaller(self) -> Iterator["Node"]:
        """Yields the trees that one cut makes of this one."""
        yield from (child for child in self.children if child.kind == self.kind)
        if self.kind == "bool" and self.children:
            yield Node("bool", "true")
        if self.kind == "result" and self.children:
            yield from (Node("result", "<x>", (c,)) for c in self.children[0].children)
        for i, child in enumerate(self.children):
            for cut in child.smaller():
                yield replace(self, children=(*self.children[:i], cut, *self.children[i + 1 :]))


class Generator:
    """Makes tables with the same columns, and then queries."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._prefixes = [""]
        self._columns = {
            kind: {f"{kind}{i}": self._column_type(kind) for i in range(min(len(types) + 1, 4))}
            for kind, types in TYPES.items()
        }

    def tables(self) -> Iterator[str]:
        """Yields the statements that create and fill the tables, in two parts each."""
        columns = [(kind, *c) for kind, named in self._columns.items() for c in named.items()]
        listed = ", ".join(f"{name} {type_}" for _, name, type_ in columns)
        for table in TABLES:
            yield f"DROP TABLE IF EXISTS {table}"
            yield f"CREATE TABLE {table} (id UInt32, {listed}) ENGINE = MergeTree ORDER BY id"
            rows = [
                f"({i}, {', '.join(self._cell(kind, type_) for kind, _, type_ in columns)})"
                for i in range(ROWS)
            ]
            yield from (f"INSERT INTO {table} VALUES {', '.join(rows[i::2])}" for i in (0, 1))

    def query(self) -> Node:
        """Returns a query. Its rows are in a set order if its kind is 'ordered'."""
        pick = self._random.choice
        shapes = {
            "SELECT <results> FROM t WHERE <bool>": 4,
            "SELECT DISTINCT <any> FROM t WHERE <bool>": 1,
            "SELECT <aggregates> FROM t WHERE <bool>": 2,
            "SELECT <key> AS k, <aggregates> FROM t GROUP BY k HAVING count() > 1": 2,
            "SELECT k, count() FROM (SELECT <key> AS k FROM t WHERE <bool>) GROUP BY k": 1,
            "SELECT id, (SELECT <aggregate> FROM u) FROM t WHERE <bool>": 1,
            f"SELECT <any> FROM t WHERE <bool> {pick(SET_OPERATIONS)} SELECT <any> FROM u": 1,
            f"SELECT id, <window> OVER (PARTITION BY <key> ORDER BY id {pick(FRAMES)}) FROM t": 1,
            f"SELECT id FROM t ORDER BY <key> {pick(['', 'DESC', 'NULLS FIRST'])}, id LIMIT 9": 1,
            f"SELECT <results> FROM t {pick(JOINS)} JOIN u ON <link> WHERE <bool>": 2,
            f"SELECT t.id FROM t LEFT {pick(['SEMI', 'ANTI'])} JOIN u ON <link>": 1,
            "SELECT k, <aggregate> FROM (SELECT *, <key> AS k FROM t)"
            f" GROUP BY k WITH {pick(SUBTOTALS)}": 1,
            f"SELECT x, <results> FROM t {pick(['', 'LEFT'])} ARRAY JOIN <arr> AS x": 1,
            "SELECT id FROM t ORDER BY id DESC LIMIT 2 BY <key>": 1,
            "WITH c AS (SELECT id, <any> AS x FROM t) SELECT x FROM c WHERE id % 2 = 0": 1,
            "SELECT id FROM t WHERE <any> IN (SELECT <any> FROM u)": 1,
            f"SELECT id FROM t WHERE {pick(['', 'NOT'])} EXISTS (SELECT 1 FROM u WHERE <link>)": 1,
            f"SELECT id, (SELECT max(u.id) FROM u WHERE u.id {pick('=<>')} t.id) FROM t": 1,
        }
        (text,) = self._random.choices(list(shapes), list(shapes.values()))
        self._prefixes = ["t.", "u."] if "JOIN u" in text else [""]
        return self._fill("ordered" if "LIMIT" in text else "query", text, 3)

    def for_clickhouse(self, sql: str) -> str:
        """Returns a query that has the same answer."""
        return sql

    def _column_type(self, kind: str) -> str:
        type_ = self._random.choice(TYPES[kind])
        if kind not in SCALARS or self._random.random() < 0.6:
            return type_
        return re.sub(r"^(LowCardinality\()?(.*)", r"\1Nullable(\2)", type_, count=1)

    def _cell(self, kind: str, type_: str) -> str:
        if "Nullable" in type_ and self._random.random() < 0.25:
            return "NULL"
        value = self._random.choice(VALUES[kind])
        return value.lstrip("-") if "UInt" in type_ else value

    def _fill(self, kind: str, choices: str, depth: int) -> Node:
        text = self._random.choice(choices.split(";")).strip()
        aliases = {"same": kind, "any": self._random.choice(SCALARS)}
        holes = [aliases.get(hole, hole) for hole in _HOLE.findall(text)]
        return Node(kind, text, tuple(self._make(hole, depth - 1) for hole in holes))

    def _make(self, kind: str, depth: int) -> Node:
        pick = self._random.choice
        match kind:
            case "results" | "aggregates":
                item = "result" if kind == "results" else "aggregate"
                return Node(item, "<a>, <b>", (self._make(item, depth), self._make(item, depth)))
            case "result":
                return Node(kind, "<x>", (self._make(pick(list(TYPES)), depth + 1),))
            case "aggregate" | "window":
                return self._fill(kind, AGGREGATES if kind == "aggregate" else WINDOWS, depth)
            case "key":
                return self._make(pick(SCALARS), 1)
            case "link":
                names = list(self._columns[pick(SCALARS)])
                return Node(kind, f"t.{pick(names)} = u.{pick(names)}")
        if depth <= 0 or self._random.random() < 0.2:
            return Node(kind, self._leaf(kind))
        if kind in EXPRESSIONS and (kind not in SCALARS or self._random.random() < 0.8):
            return self._fill(kind, EXPRESSIONS[kind], depth)
        return self._fill(kind, ANY_KIND if kind in SCALARS else "<same>", depth)

    def _leaf(self, kind: str) -> str:
        pick = self._random.choice
        if self._random.random() < 0.8:
            return pick(self._prefixes) + pick(list(self._columns[kind]))
        value = pick(VALUES[kind])
        return f"CAST({value} AS {pick(TYPES[kind])})" if kind != "str" else value
