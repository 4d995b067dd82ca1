"""Results as Markdown tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tabulate import tabulate

from compare import agreement, qps_at, ratio
from results import Result, Results
from suites.targets import BUSY, FILTER_ALONE, IDLE

Key = TypeVar("Key")
Row = dict[str, str]

TARGETS = (0.95, 0.99)


def markdown(results: Results) -> str:
    """Returns each suite's summaries and measurements, a data set at a time."""
    bandwidth = _shown(results.bandwidth_gbps, ", {:.1f} GB/s of memory bandwidth")
    blocks = ["# Vector search benchmarks", f"{results.machine}{bandwidth}."]
    for (suite, dataset), rows in grouped(results.rows, lambda r: (r.suite, r.dataset)).items():
        blocks.append(f"## {suite} on {dataset}")
        measured = [r for r in rows if not r.error]
        for k, at_k in grouped((r for r in measured if r.k), lambda r: r.k).items():
            if summary := _table(_summary(suite, at_k, results.bandwidth_gbps)):
                blocks += [f"### k = {k}", summary]
        blocks += ["### Every measurement", _table(map(_measurement, measured))]
        blocks += [f"Did not run: {label(r)}: {r.error}" for r in rows if r.error]
    return "\n\n".join(filter(None, blocks)) + "\n"


def grouped(rows: Iterable[Result], key: Callable[[Result], Key]) -> dict[Key, list[Result]]:
    """Groups results, in order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def label(result: Result) -> str:
    """Names the sweep that a result belongs to."""
    return f"{result.engine} ({result.case})" if result.case else result.engine


def _summary(suite: str, rows: list[Result], bandwidth: float | None) -> Iterator[Row]:
    if suite == "qbit":
        return _qbit(rows, bandwidth)
    return {"ann": _ann, "codecs": _codecs, "targets": _targets}[suite](rows)


def _qbit(rows: list[Result], bandwidth: float | None) -> Iterator[Row]:
    for case, pair in grouped(rows, lambda r: r.case).items():
        by_engine = {r.engine: r for r in pair}
        ours, theirs = by_engine.get("searchd", Result()), by_engine.get("clickhouse", Result())
        gbps = ratio(ratio(ours.bytes_read, ours.p50_ms), 1e6)
        yield {
            "Case": case,
            "searchd p50 ms": _shown(ours.p50_ms, "{:.3f}"),
            "ClickHouse p50 ms": _shown(theirs.p50_ms, "{:.1f}"),
            "Speed-up": _shown(ratio(theirs.p50_ms, ours.p50_ms), "{:.1f}x"),
            "Same neighbours": _shown(agreement(ours.answers, theirs.answers), "{:.1%}"),
            "MB read": _megabytes(ours.bytes_read),
            "GB/s": _shown(gbps, "{:.1f}"),
            "Of bandwidth": _shown(ratio(gbps, bandwidth), "{:.0%}"),
        }


def _ann(rows: list[Result]) -> Iterator[Row]:
    peers = grouped((r for r in rows if not r.engine.startswith("searchd") and not r.case), label)
    best = {t: max((qps_at(s, t) or 0 for s in peers.values()), default=0) for t in TARGETS}
    for name, sweep in grouped(rows, label).items():
        row = {"Engine": name}
        for target in TARGETS:
            qps = qps_at(sweep, target)
            row[f"QPS at {target}"] = _shown(qps, "{:,.0f}") or "not reached"
            versus = None if sweep[0].case else ratio(qps, best[target])
            row[f"To best peer at {target}"] = _shown(versus, "{:.2f}x")
        yield row | {
            "Memory MB": _megabytes(max(r.memory_bytes or 0 for r in sweep)),
            "Build s": _shown(max(r.build_s or 0 for r in sweep), "{:.1f}"),
        }


def _codecs(rows: list[Result]) -> Iterator[Row]:
    """Sets each of searchd's points against ClickHouse's same method at the same recall."""
    theirs = grouped((r for r in rows if r.engine == "clickhouse"), lambda r: r.case)
    for ours in (r for r in rows if r.engine == "searchd"):
        sweep = theirs.get("vector_similarity" if ours.case.startswith("REST") else ours.case, [])
        reached = min(ours.recall or 0, max((r.recall or 0 for r in sweep), default=0))
        qps = qps_at(sweep, reached)
        yield {
            "Method": ours.case,
            "Setting": ours.config,
            "Recall": _shown(ours.recall, "{:.4f}"),
            "QPS": _shown(ours.qps, "{:,.0f}"),
            "ClickHouse recall": _shown(reached or None, "{:.4f}"),
            "ClickHouse QPS": _shown(qps, "{:,.1f}"),
            "Speed-up": _shown(ratio(ours.qps, qps), "{:.1f}x"),
        }


def _targets(rows: list[Result]) -> Iterator[Row]:
    cases = grouped(rows, lambda r: r.case)
    idle, busy = cases.pop(IDLE, None), cases.pop(BUSY, None)
    for case, results in cases.items():
        row = {"Case": case, "Slowest p50 ms": f"{max(r.p50_ms or 0 for r in results):.3f}"}
        for result in results:
            if result.config == FILTER_ALONE:
                row["Filter alone ms"] = _shown(result.p50_ms, "{:.3f}")
                continue
            target = float(result.config.removeprefix("recall="))
            missed = " (missed)" if (result.recall or 0) < target < 1 else ""
            row[f"Recall at target {target}"] = f"{result.recall:.4f}{missed}"
        yield row
    if idle and busy:
        slowdown = _shown(ratio(busy[0].p99_ms, idle[0].p99_ms), "{:.2f}x")
        yield {"Case": busy[0].config, "p99 to idle": slowdown}


def _measurement(result: Result) -> Row:
    return {
        "Engine": result.engine,
        "Case": result.case,
        "Setting": result.config,
        "k": _shown(result.k, "{}"),
        "Recall": _shown(result.recall, "{:.4f}"),
        "QPS": _shown(result.qps, "{:,.1f}"),
        "p50 ms": _shown(result.p50_ms, "{:.3f}"),
        "p99 ms": _shown(result.p99_ms, "{:.3f}"),
        "MB read": _megabytes(result.bytes_read or None),
        "Build s": _shown(result.build_s, "{:.2f}"),
        "Memory MB": _megabytes(result.memory_bytes),
        "Queries": _shown(result.queries, "{}"),
    }


def _table(rows: Iterable[Row]) -> str:
    """Returns a Markdown table of the columns that hold anything."""
    rows = list(rows)
    columns = [c for c in dict.fromkeys(c for r in rows for c in r) if any(r.get(c) for r in rows)]
    cells = [[row.get(column, "") for column in columns] for row in rows]
    return tabulate(cells, columns, "github", disable_numparse=True) if rows else ""


def _shown(value: float | None, pattern: str) -> str:
    return "" if value is None else pattern.format(value)


def _megabytes(size: float | None) -> str:
    return _shown(ratio(size, 1e6), "{:,.2f}" if (size or 0) < 1e7 else "{:,.0f}")
