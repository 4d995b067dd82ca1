"""Runs the examples that ClickHouse documents for the functions searchd has, on both."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import sql_pair
from sql_pair import Outcome, Pair, Verdict

_EXAMPLE = re.compile(r"```sql title=Query\n(.*?)```", re.DOTALL)
_STATEMENT = re.compile(r"(?:'(?:[^'\\]|\\.)*'|--[^\n]*|[^;])+", re.DOTALL)
_COMMENTS = re.compile(r"^(?:\s*--[^\n]*\n?)*\s*")
# An example may only compute, and keep rows in plain tables: it may not reach outside the database.
_ALLOWED = re.compile(r"(SELECT|WITH|INSERT|(CREATE|DROP)( OR REPLACE)? TABLE)\b", re.IGNORECASE)
_OUTSIDE = re.compile(
    r"\bOUTFILE\b|\bINFILE\b|\bFUNCTION\b|\bCLUSTER\b|\bsystem\.(?!one|numbers)"
    r"|\b(?:FROM|JOIN)\s+(?!numbers|values|format|generate_?series)\w+\s*\("
    r"|\bENGINE\b\s*=?\s*(?![\s=]|Memory|(?:Tiny)?Log|(?:Summing|Aggregating|Replacing)?MergeTree)"
    r"|\b(?:url|s3|file|remote|cluster|hdfs|azure|gcs|mysql|postgresql|mongodb|redis)"
    r"(?:Cluster|Secure|BlobStorage|AllReplicas)?\s*\(",
    re.IGNORECASE,
)
_VARYING = re.compile(
    r"(\b(rand|now|today|yesterday|generate|uptime|version|host)\w*|Shuffle|Sample)\(",
    re.IGNORECASE,
)
_DOCUMENTS = (
    "SELECT name, description FROM system.documentation "
    "WHERE type IN ('Function', 'Aggregate Function') ORDER BY name FORMAT JSONCompactEachRow"
)


def main() -> None:
    """Prints each example that differs, and the share that agrees."""
    counts = Counter[Verdict]()
    with sql_pair.start() as pair:
        known = pair.ours.execute("SELECT name FROM system.functions").decode().split()
        for name, text in map(json.loads, pair.theirs.execute(_DOCUMENTS).splitlines()):
            if name not in known:
                continue
            for example in _EXAMPLE.findall(text):
                statements = [_COMMENTS.sub("", s) for s in _STATEMENT.findall(example)]
                statements = [s for s in statements if s]
                if all(map(_is_comparable, statements)):
                    counts[_run(pair, name, statements)] += 1
            _drop_tables(pair)
    print(", ".join(f"{counts[v]} {v.value}" for v in Verdict))
    print(f"{counts[Verdict.AGREES] / (counts.total() - counts[Verdict.INVALID]):.1%} agree")


def _is_comparable(statement: str) -> bool:
    outside = _OUTSIDE.search(statement)
    return bool(_ALLOWED.match(statement)) and not outside and not _VARYING.search(statement)


def _run(pair: Pair, name: str, statements: list[str]) -> Verdict:
    outcome = Outcome(Verdict.INVALID)
    for statement in statements:
        outcome = pair.compare(statement, ordered=False)
        if outcome.verdict is Verdict.INVALID:
            break
        if outcome.verdict is not Verdict.AGREES:
            print(f"{outcome.verdict.value}, {name}: {' '.join(statement.split())[:300]}")
            print(outcome, flush=True)
            break
    return outcome.verdict


def _drop_tables(pair: Pair) -> None:
    for database in (pair.ours, pair.theirs):
        for table in database.execute("SHOW TABLES").decode().splitlines():
            database.execute(f"DROP TABLE `{table}`")


if __name__ == "__main__":
    main()
