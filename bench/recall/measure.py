"""Times queries and scores their answers, the same way for every engine."""

import gc
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from exact import Ids
from results import Answer, Result

Raw = TypeVar("Raw")

FULL_RECALL = 0.995  # a sweep stops here: wider searches would only be slower
WARM_UP_CALLS = 50
MIN_CALLS = 5
ENOUGH_CALLS = 200  # with fewer when the time is up, a configuration gets the time again
MAX_PASSES = 3
KEPT_ANSWERS = 32


@dataclass(frozen=True)
class Searches(Generic[Raw]):
    """Prepared calls that ask the queries in order, and how to read what one returns.

    Only the calls are timed. A call may ask several queries.
    """

    calls: Sequence[Callable[[], Raw]]
    decode: Callable[[Raw], list[Answer]]


def measure(searches: Searches[Raw], truth: Ids, k: int, seconds: float | None) -> Result:
    """Runs the searches for about that many seconds, or, given None, each of them once."""
    _warm_up(searches.calls, (seconds or 1) / 10)
    with _no_collection():
        latencies, replies = _run(searches.calls, seconds)
    decoded = [searches.decode(reply) for reply in replies]
    answers = [answer for batch in decoded[: len(searches.calls)] for answer in batch]
    bytes_read = [answer.bytes_read for answer in answers if answer.bytes_read is not None]
    p50, p99 = np.percentile(latencies, [50, 99]) * 1e3
    return Result(
        k=k,
        recall=recall(answers, truth, k),
        qps=sum(map(len, decoded)) / sum(latencies),
        p50_ms=float(p50),
        p99_ms=float(p99),
        bytes_read=float(np.mean(bytes_read)) if bytes_read else None,
        queries=len(answers),
        answers=[answer for answer in answers[:KEPT_ANSWERS] if answer.distances],
    )


def recall(answers: list[Answer], truth: Ids, k: int) -> float:
    """Returns the mean share of the true k nearest found; -1 in truth pads a shorter list."""
    shares = []
    for answer, nearest in zip(answers, truth, strict=False):
        wanted = set(nearest[:k].tolist()) - {-1}
        shares.append(len(wanted.intersection(answer.ids[:k])) / len(wanted))
    return float(np.mean(shares))


def saturated(recalls: list[float]) -> bool:
    """Tells whether a sweep has reached full recall, or gained nothing in three steps."""
    if not recalls:
        return False
    return recalls[-1] >= FULL_RECALL or (len(recalls) > 3 and recalls[-1] <= recalls[-4])


def timed(work: Callable[[], Raw]) -> tuple[float, Raw]:
    """Returns the seconds that work took, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def _warm_up(calls: Sequence[Callable[[], Raw]], seconds: float) -> None:
    """Warms with the last queries, whose rows leave the CPU's caches before they are timed."""
    deadline = time.perf_counter() + seconds
    for call in reversed(calls[-WARM_UP_CALLS:]):
        call()
        if time.perf_counter() > deadline:
            return


def _run(
    calls: Sequence[Callable[[], Raw]], seconds: float | None
) -> tuple[list[float], list[Raw]]:
    latencies: list[float] = []
    replies: list[Raw] = []
    spent = 0.0
    for call in list(calls) * (MAX_PASSES if seconds else 1):
        latency, reply = timed(call)
        latencies.append(latency)
        replies.append(reply)
        spent += latency
        done = len(replies)
        if seconds and done >= MIN_CALLS and spent > seconds * (1 if done >= ENOUGH_CALLS else 2):
            break
    return latencies, replies


@contextmanager
def _no_collection() -> Iterator[None]:
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
