"""What the sweep times: each feature, as each interface asks for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from articles import Articles


@dataclass(frozen=True)
class Feature:
    """A statement, and the REST search that means the same, if there is one."""

    name: str
    sql: str
    search: dict[str, Any] | None = None


def searches(articles: Articles) -> Iterator[Feature]:
    """Yields each kind of search, with a query that is new on every call."""
    vector = articles.vectors(1)[0].astype(float).round(4).tolist()
    words, phrase = articles.texts(1, 3)[0], articles.texts(1, 2)[0]
    distance = f"cosineDistance(v, {vector})"

    def near(name: str, where: str = "1", end: str = "LIMIT 10", **search: object) -> Feature:
        sql = f"SELECT id, body, {distance} AS d FROM articles WHERE {where} ORDER BY d {end}"
        return Feature(name, sql, {"vector": vector, **search})

    def text(name: str, query: str, shown: str = "body", **search: object) -> Feature:
        sql = (
            f"SELECT id, {shown}, bm25(body, '{query}') AS s FROM articles"
            f" WHERE textMatch(body, '{query}') ORDER BY s DESC LIMIT 10"
        )
        return Feature(name, sql, {"text": query, **search})

    yield near("nearest")
    yield near("nearest, exact", end="LIMIT 10 SETTINGS vector_search_recall = 1", recall=1)
    yield near("nearest 100", end="LIMIT 100", limit=100)
    yield near("nearest 5,000", end="LIMIT 5000", limit=5000)
    yield near("nearest, half the rows", "lang = 'en'", filter={"lang": "en"})
    yield near("nearest, 1% of the rows", "views < 10", filter={"views": {"lt": 10}})
    yield near("nearest, of an author", "author = 77", filter={"author": 77})
    ids = articles.random.integers(10_000, size=1000).tolist()
    yield near("nearest, of 1,000 ids", f"id IN {ids}", filter={"id": {"in": ids}})
    yield near("nearest, with a word", "textMatch(body, 'w9')", filter={"body": {"match": "w9"}})
    yield near("nearest, by author", end="LIMIT 1 BY author LIMIT 10", group_by="author")
    yield near("nearest, by language", end="LIMIT 1 BY lang LIMIT 10", group_by="lang")
    yield text("words", words)
    yield text("phrase", f'"{phrase}"')
    yield text("prefix", "w12*")
    yield text("fuzzy", "w1234~1")
    yield text("highlights", words, f"snippet(body, '{words}')", highlight=True)
    yield Feature("hybrid", "", {"text": words, "vector": vector})
    yield Feature("hybrid, by author", "", {"text": words, "vector": vector, "group_by": "author"})
    yield Feature(
        "facets",
        f"SELECT lang, count() FROM articles WHERE textMatch(body, '{words}') GROUP BY lang",
        {"text": words, "facets": ["lang"]},
    )
    yield Feature("by key", "SELECT body FROM articles WHERE id = 777", {"filter": {"id": 777}})
    yield Feature(
        "a late page",
        "SELECT id, body FROM articles ORDER BY id LIMIT 10 OFFSET 9000",
        {"offset": 9000},
    )


ANALYSES: Sequence[Feature] = [
    Feature("count", "SELECT count() FROM articles WHERE views > 500"),
    Feature("few groups", "SELECT lang, avg(views), uniq(author) FROM articles GROUP BY lang"),
    Feature(
        "many groups", "SELECT author, sum(views) n FROM articles GROUP BY 1 ORDER BY n LIMIT 9"
    ),
    Feature("LIKE", "SELECT count() FROM articles WHERE body LIKE '%w12 w%3%'"),
    Feature("regexp", r"SELECT count() FROM articles WHERE match(body, 'w1\\d+ w2\\d ')"),
    Feature("sort", "SELECT id, body FROM articles ORDER BY views, body"),
    Feature("join", "SELECT sum(b.views) FROM articles a JOIN articles b ON a.author = b.id"),
    Feature(
        "window",
        "SELECT sum(r) FROM"
        " (SELECT rank() OVER (PARTITION BY lang ORDER BY views) r FROM articles)",
    ),
    Feature(
        "correlated subquery",
        "SELECT count() FROM articles a"
        " WHERE views > (SELECT avg(views) FROM articles b WHERE b.author = a.author)",
    ),
    Feature("ARRAY JOIN", "SELECT uniqExact(arrayJoin(splitByChar(' ', body))) FROM articles"),
    Feature("all vectors", "SELECT v FROM articles WHERE id % 10 = 0"),
]

# These run once each, in order.
CHANGES: Sequence[Feature] = [
    Feature("insert a row", "INSERT INTO articles SELECT * FROM articles WHERE id = 5"),
    Feature("update a row", "ALTER TABLE articles UPDATE views = 1 WHERE id = 6"),
    Feature("update 1%", "ALTER TABLE articles UPDATE views = 1 WHERE views < 10"),
    Feature("delete a row", "DELETE FROM articles WHERE id = 7"),
    Feature("delete 1%", "DELETE FROM articles WHERE author % 100 = 1"),
    Feature("add a column", "ALTER TABLE articles ADD COLUMN n UInt32 DEFAULT length(body)"),
    Feature("change its type", "ALTER TABLE articles MODIFY COLUMN n UInt64"),
    Feature("drop it", "ALTER TABLE articles DROP COLUMN n"),
    Feature("OPTIMIZE", "OPTIMIZE TABLE articles FINAL"),
    Feature("CHECK TABLE", "CHECK TABLE articles"),
    Feature("BACKUP", "BACKUP TABLE articles TO File('sweep')"),
    Feature("RESTORE", "RESTORE TABLE articles AS restored FROM File('sweep')"),
    Feature("DROP TABLE", "DROP TABLE restored"),
]
