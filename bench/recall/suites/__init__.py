"""The suites. Each names its ENGINES, DATASETS and KS, and has run(job), which yields results."""

from collections.abc import Iterator

from results import Result


def attempt(case: str, results: Iterator[Result]) -> Iterator[Result]:
    """Yields results, and a failure as one more, so that the run carries on."""
    try:
        yield from results
    except Exception as error:  # each peer has exceptions of its own
        yield Result(case=case, error=" ".join(f"{type(error).__name__}: {error}".split())[:400])
