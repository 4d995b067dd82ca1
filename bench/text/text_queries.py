"""Draws queries from the passages."""

import random
import re
from collections import Counter

TASKS = ("phrase-count", "phrase-top", "any-top", "all-top", "any-count", "all-count")
SEED = 1
COMMON = 0.01  # the share of passages that a common word is in

_WORD = re.compile(r"[a-z0-9]+")


def draw(passages: list[str], count: int) -> list[list[str]]:
    """Returns runs of 2 to 5 words: a quarter all common, a quarter with none, the rest mixed."""
    generator = random.Random(SEED)
    sample = generator.sample(passages, min(len(passages), 100_000))
    texts = [_WORD.findall(passage.lower()) for passage in sample]
    holding = Counter(word for text in texts for word in set(text))
    queries: list[list[str]] = []
    for _ in range(10_000 * count):
        length = 2 + len(queries) % 4
        wanted = ({True}, {False}, {True, False}, {True, False})[len(queries) // 4 % 4]
        text = generator.choice(texts)
        start = generator.randrange(max(len(text) - length, 0) + 1)
        words = text[start : start + length]
        kinds = {holding[word] >= COMMON * len(texts) for word in words}
        if len(words) == length and kinds == wanted and words not in queries:
            queries.append(words)
        if len(queries) == count:
            return queries
    raise ValueError(f"the passages do not hold {count} queries")
