"""Puts random queries to searchd and to ClickHouse, and prints those whose answers differ."""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "recall"))

import sql_pair
from sql_grammar import Generator, Node
from sql_large import LargeGenerator
from sql_pair import Outcome, Pair, Verdict


def main() -> int:
    """Returns 1 if any answer is wrong."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1, help="of the first set of tables")
    parser.add_argument("--large", action="store_true", help="tables of 100,000 rows, and joins")
    options = parser.parse_args()
    counts = Counter[Verdict]()
    make, per_seed = (LargeGenerator, 500) if options.large else (Generator, 250)
    with sql_pair.start() as pair:
        for seed, done in enumerate(range(0, options.queries, per_seed), options.seed):
            counts += _run(pair, make(seed), seed, min(per_seed, options.queries - done))
            print(", ".join(f"{counts[v]} {v.value}" for v in Verdict), flush=True)
    return int(counts[Verdict.WRONG] > 0)


def _run(pair: Pair, generator: Generator, seed: int, queries: int) -> Counter[Verdict]:
    counts = Counter[Verdict]()
    for statement in generator.tables():
        pair.execute(statement)
    for _ in range(queries):
        query = generator.query()
        outcome = _compare(pair, generator, query)
        counts[outcome.verdict] += 1
        if outcome.verdict not in (Verdict.AGREES, Verdict.INVALID):
            if outcome.verdict is Verdict.WRONG:
                query, outcome = _shrink(pair, generator, query, outcome)
            print(f"{outcome.verdict.value}, seed {seed}: {query}\n{outcome}", flush=True)
    return counts


def _compare(pair: Pair, generator: Generator, query: Node) -> Outcome:
    return pair.compare(str(query), query.kind == "ordered", generator.for_clickhouse(str(query)))


def _shrink(
    pair: Pair, generator: Generator, query: Node, outcome: Outcome
) -> tuple[Node, Outcome]:
    for smaller in query.smaller():
        if (other := _compare(pair, generator, smaller)).verdict is outcome.verdict:
            return _shrink(pair, generator, smaller, other)
    return query, outcome


if __name__ == "__main__":
    sys.exit(main())
