"""A generated log of page views, skewed as real ones are: few sites, pages and users get most."""

from pathlib import Path

from sql_suite import Table, generated

_SYLLABLES = (
    "ka lo mi ren sto val news shop ver tu an bel cor dex fi go hum is jet lux "
    "map nor on pra qui ros sun tra ul vid wes yo zen art box car day eco fun gle"
)

# name, type, and value. Views come in visits, which share a user, a site and a device.
_COLUMNS = [
    ("view_id", "UInt64", "intHash64(number)"),
    ("site", "UInt32", "site_rank"),
    ("day", "Date", "toDate(moment)"),
    ("time", "DateTime('UTC')", "moment"),
    ("user", "UInt64", "cityHash64(person, 'user')"),
    ("ip", "UInt32", "intHash32(person * 4 + skewed(visit, 4, 4))"),
    ("region", "UInt32", "skewed(person, 5, 5000)"),
    ("country", "LowCardinality(String)", "upper(word(skewed(person, 5, 5000) % 180))"),
    ("browser", "LowCardinality(String)", "word(2000 + skewed(person, 6, 40))"),
    ("os", "UInt8", "skewed(person, 7, 30)"),
    ("phone", "String", "if(pick(person, 8, 100) < 8, word(3000 + skewed(person, 9, 160)), '')"),
    ("width", "UInt16", "800 + 16 * skewed(person, 10, 120)"),
    ("height", "UInt16", "600 + 8 * skewed(person, 10, 120)"),
    ("url", "String", "address(site_rank, page)"),
    ("title", "String", "phrase(cityHash64(site_rank, intDiv(page, 3)), 7)"),
    (
        "referer",
        "String",
        "if(pick(visit, 11, 5) = 0, '', "
        "address(skewed(visit, 12, 6000), skewed(number, 13, 3000)))",
    ),
    ("url_hash", "UInt64", "cityHash64(site_rank, page)"),
    ("search", "String", "if(searched, phrase(skewed(visit, 15, 1e9), 4), '')"),
    ("engine", "UInt16", "if(searched, skewed(visit, 16, 90), 0)"),
    ("campaign", "UInt8", "if(pick(visit, 17, 150) = 0, skewed(visit, 18, 19), 0)"),
    ("source", "Int8", "toInt8(skewed(visit, 19, 10)) - 2"),
    ("is_refresh", "UInt8", "pick(number, 20, 14) = 0"),
    ("is_link", "UInt8", "pick(number, 21, 12) = 0"),
    ("load_ms", "UInt32", "20 + skewed(number, 22, 300) * (1 + pick(number, 23, 40))"),
    ("scroll", "Float64", "pick(number, 24, 100001) / 1e5"),
    ("price", "Decimal(15, 2)", "toDecimal64(100 + pick(number, 25, 500000), 2) / 100"),
    ("discount", "Decimal(15, 2)", "toDecimal64(pick(number, 26, 11), 2) / 100"),
    ("age", "Nullable(UInt8)", "if(pick(person, 27, 3) = 0, NULL, 16 + pick(person, 28, 60))"),
    ("goals", "Array(UInt16)", "arrayMap(i -> skewed(number, i, 500), range(pick(number, 29, 5)))"),
]

_WITH = f"""
    (key, salt, n) -> cityHash64(key, salt) % n AS pick,
    (key, salt, n) -> toUInt64(exp(pick(key, salt, 1000000007) / 1000000007 * log(n + 1)))
        AS skewed,
    splitByChar(' ', '{_SYLLABLES}') AS syllables,
    w -> concat(syllables[1 + w % 40], syllables[1 + intDiv(w, 40) % 40],
                if(w < 1600, '', syllables[1 + intDiv(w, 1600) % 40])) AS word,
    (seed, longest) -> arrayStringConcat(arrayMap(j -> word(skewed(seed, j, 60000)),
        range(2 + pick(seed, 99, longest))), ' ') AS phrase,
    (s, p) -> concat(if(s % 3 = 0, 'http://www.', 'https://'), word(s * 7),
        ['.com/', '.org/', '.net/', '.example/'][1 + s % 4], word(skewed(s + p, 31, 300)), '/',
        word(pick(s, p, 60000)), '-', word(pick(p, s, 9000)), '/', toString(p),
        if(p % 3 = 0, concat('?session=', hex(cityHash64(s, p)), '&from=', word(p % 50)), ''))
        AS address,
    intDiv(number, 12) * 12 + intDiv(number % 12, 1 + pick(intDiv(number, 12), 0, 8)) AS visit,
    if(pick(visit, 1, 10) = 0, skewed(visit, 2, people), pick(visit, 2, people)) AS person,
    if(pick(visit, 30, 4) = 0, skewed(visit, 3, 6000), skewed(person, 3, 6000)) AS site_rank,
    skewed(number, 32, 1 + intDiv(people, 4 * site_rank)) AS page,
    pick(visit, 14, 100) < 14 AS searched,
    toDateTime('2025-07-01 00:00:00', 'UTC') + pick(visit, 33, 30 * 86400) + number % 12 * 40
        AS moment
"""


def table(rows: int) -> Table:
    """Returns the table hits, whose file is generated on first use."""
    folder = generated(f"hits-{rows}", lambda folder: _write(folder / "hits.parquet", rows))
    columns = ", ".join(f"{name} {kind}" for name, kind, _ in _COLUMNS)
    definition = f"({columns}) ENGINE = MergeTree ORDER BY (site, day, user, time)"
    return Table("hits", definition, folder / "hits.parquet")


def _write(file: Path, rows: int) -> None:
    import chdb

    values = ", ".join(f'CAST({value}, $${kind}$$) AS "{name}"' for name, kind, value in _COLUMNS)
    chdb.query(
        f"INSERT INTO FUNCTION file($${file}$$) WITH {rows // 5} AS people, {_WITH} "
        f"SELECT {values} FROM numbers_mt({rows}) SETTINGS session_timezone = 'UTC'"
    )
