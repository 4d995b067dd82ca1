"""Each family of aggregate functions, by operating system, on a fifth of the rows."""

import sql_hits
from sql_suite import Check, Query, Size, Suite

_EXACT = {
    "sums": "sum(load_ms), avg(scroll), sumKahan(scroll)",
    "extremes": "min(load_ms), max(scroll), max(title)",
    "choices": "argMax(url, view_id), argMin(time, view_id)",
    "variance": "varPop(load_ms), stddevSamp(scroll)",
    "correlation": "corr(load_ms, width), covarPop(scroll, height)",
    "exact distinct": "uniqExact(ip)",
    "exact quantiles": "quantilesExact(0.5, 0.99)(load_ms)",
    "arrays": "arraySum(groupArray(width))",
    "sets": "length(groupUniqArray(region))",
    "maps": "arraySum(sumMap(goals, goals).2)",
    "bits": "groupBitOr(ip), groupBitXor(view_id)",
    "events": "windowFunnel(60)(time, is_link = 1, is_refresh = 1), retention(is_link, is_refresh)",
    "If": "sumIf(load_ms, is_link), countIf(scroll > 0.5)",
    "Array": "sumArray(goals), maxArray(goals)",
    "State": "finalizeAggregation(avgState(load_ms))",
    "NULLs": "avg(age), count(age)",
    "frequent": "topK(3, 100)(country)",
}

_ESTIMATED = {
    "estimated distinct": "uniq(view_id), uniqCombined(url)",
    "estimated quantiles": "quantileTDigest(0.9)(scroll), quantileTiming(0.9)(load_ms)",
}


def suite(size: Size) -> Suite:
    """Returns a query for each family."""
    queries = [
        Query(name, f"SELECT os, {calls} FROM hits GROUP BY os ORDER BY os", check)
        for check, families in ((Check.ORDERED, _EXACT), (Check.ESTIMATE, _ESTIMATED))
        for name, calls in families.items()
    ]
    window = """SELECT sum(total), sum(previous) FROM (SELECT sum(load_ms) OVER visit AS total,
        lagInFrame(width) OVER visit AS previous FROM hits
        WINDOW visit AS (PARTITION BY user ORDER BY view_id))"""
    return Suite([sql_hits.table(size.rows // 5)], [*queries, Query("windows", window)])
