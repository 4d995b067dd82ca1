"""The cores and memory of this process and its children, on Linux."""

import contextlib
import ctypes
import gc
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import psutil

CORES = frozenset(os.sched_getaffinity(0))
SAMPLE_SECONDS = 0.025


def resident() -> int:
    """Returns this process's resident bytes, after giving freed memory back."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return int(psutil.Process().memory_info().rss)


def peak_growth(work: Callable[[], object]) -> int:
    """Runs work and returns by how much private memory grew at most, child processes included."""
    finished = threading.Event()

    def sample() -> int:
        peak = 0
        while not finished.wait(SAMPLE_SECONDS):
            peak = max(peak, _private_bytes())
        return max(peak, _private_bytes())

    before = _private_bytes()
    with ThreadPoolExecutor(1) as pool:
        peak = pool.submit(sample)
        try:
            work()
        finally:
            finished.set()
        return max(0, peak.result() - before)


def _private_bytes() -> int:
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Holds every thread to one core, for libraries that keep pools of their own."""
    _pin(frozenset([max(CORES)]))
    try:
        yield
    finally:
        _pin(CORES)


def _pin(cores: frozenset[int]) -> None:
    for thread in psutil.Process().threads():
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(thread.id, cores)
