"""Whether two engines gave the same answer to a query."""

import math
import re

from sql_suite import Check

_FLOAT = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?|-?\d+e[-+]?\d+|-?\d+)")
TOLERANCE = 1e-6  # floats are added up in another order
ESTIMATE_TOLERANCE = 0.03


def difference(ours: bytes, theirs: bytes, check: Check) -> str:
    """Describes the first difference that check forbids, or returns an empty string."""
    if check is Check.NONE or ours == theirs:
        return ""
    mine, other = (answer.decode(errors="replace").splitlines() for answer in (ours, theirs))
    if len(mine) != len(other):
        return f"{len(other)} rows, and searchd has {len(mine)}"
    if check is Check.ROW_COUNT:
        return ""
    if check is Check.UNORDERED:
        mine, other = sorted(mine), sorted(other)
    tolerance = ESTIMATE_TOLERANCE if check is Check.ESTIMATE else TOLERANCE
    for a, b in zip(mine, other, strict=True):
        if not same_row(a, b, tolerance):
            return f"{b[:200]!r}, and searchd has {a[:200]!r}"
    return ""


def same_row(a: str, b: str, tolerance: float = TOLERANCE) -> bool:
    """Compares rows as text, but for their numbers. Integers may differ only in an estimate."""
    if a == b:
        return True
    left, right = _FLOAT.split(a), _FLOAT.split(b)
    numbers = zip(left[1::2], right[1::2], strict=False)
    return left[::2] == right[::2] and all(_same_number(x, y, tolerance) for x, y in numbers)


def _is_float32(digits: str) -> bool:
    """A large Float32 is printed as an integer: at most nine digits, and then zeros."""
    return len(digits) >= 15 and len(digits.strip("-0")) <= 9


def _same_number(a: str, b: str, tolerance: float) -> bool:
    if tolerance <= TOLERANCE and (a + b).replace("-", "").isdigit() and not _is_float32(a):
        return int(a) == int(b)
    return math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=TOLERANCE**2)
