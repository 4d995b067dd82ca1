"""Figures that set one engine's results against another's."""

import itertools
import math

from results import Answer, Result

TIE_TOLERANCE = 1e-6


def frontier(results: list[Result]) -> list[tuple[float, float]]:
    """Returns the (recall, queries per second) that no other beats on both, by rising recall."""
    points = [(r.recall, r.qps) for r in results if r.recall is not None and r.qps]
    best: list[tuple[float, float]] = []
    for recall, qps in sorted(points, reverse=True):
        if not best or qps > best[-1][1]:
            best.append((recall, qps))
    return best[::-1]


def qps_at(results: list[Result], target: float) -> float | None:
    """Reads queries per second at a recall off a sweep, between its points on a log scale."""
    points = frontier(results)
    if points and points[0][0] >= target:
        return points[0][1]
    for (low, fast), (high, slow) in itertools.pairwise(points):
        if high >= target:
            return fast * math.pow(slow / fast, (target - low) / (high - low))
    return None


def agreement(ours: list[Answer], theirs: list[Answer]) -> float | None:
    """Returns the share of their neighbours that we return too, over the queries both answered.

    Any row tied with their last one could have taken its place, so it counts as the same.
    """
    same = total = 0
    for mine, other in zip(ours, theirs, strict=False):
        total += len(other.ids)
        same += sum(
            row in other.ids or abs(distance - other.distances[-1]) <= TIE_TOLERANCE
            for row, distance in dict(zip(mine.ids, mine.distances, strict=True)).items()
        )
    return same / total if total else None


def ratio(a: float | None, b: float | None) -> float | None:
    """Returns a / b where both are known."""
    return a / b if a is not None and b else None
