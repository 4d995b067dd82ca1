"""Libraries in process: built on all cores, then searched one query at a time on one."""

import importlib
import json
import subprocess
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import cache
from measure import Searches, measure, saturated, timed
from peers import Builder, Sweep
from resources import one_core, resident
from results import Answer, Result
from workload import Dataset, Job

# Engines written in Go, by their name in bench/recall/inprocess.
GO_ENGINES = {
    "searchd-cascade": "cascade",
    "searchd-exact": "exact",
    "searchd-hnsw": "hnsw",
    "coder-hnsw": "coder-hnsw",
}
# The others, as a module of peers and its Builder.
PEERS = {
    "faiss-flat": "faiss.flat",
    "faiss-hnsw": "faiss.hnsw",
    "faiss-fastscan": "faiss.fastscan",
    "hnswlib": "hnswlib.hnsw",
    "usearch": "usearch.hnsw",
    "rabitq-symphonyqg": "rabitqlib.symphonyqg",
    "rabitq-symphonyqg-8bit": "rabitqlib.symphonyqg_codes",
    "rabitq-hnsw": "rabitqlib.hnsw",
    "rabitq-ivf": "rabitqlib.ivf",
    "turbovec": "turbovec.scan",
    "turbovec-rescored": "turbovec.rescored",
    "lancedb": "lancedb.hnsw",
    "qdrant-edge": "qdrant.hnsw",
}
ENGINES = [*GO_ENGINES, *PEERS]
DATASETS = ["fashion", "minilm", "wordllama"]
KS = [10, 100]
BATCH = "batch on all cores"


def run(job: Job) -> Iterator[Result]:
    """Builds the engine's index once and sweeps it at each k."""
    return _go(job) if job.engine in GO_ENGINES else _peer(job)


def _go(job: Job) -> Iterator[Result]:
    data = job.data()
    command = ["go", "run", "./bench/recall/inprocess", "-data", str(data.folder)]
    command += ["-engine", GO_ENGINES[job.engine], "-metric", data.metric]
    command += ["-k", ",".join(map(str, job.ks))]
    for line in subprocess.check_output(command, cwd=cache.REPOSITORY).splitlines():
        yield Result(**json.loads(line))


def _peer(job: Job) -> Iterator[Result]:
    module, function = PEERS[job.engine].split(".")
    build: Builder = getattr(importlib.import_module(f"peers.{module}"), function)
    data = job.data()
    base = np.array(data.base)
    before = resident()
    seconds, sweep = timed(lambda: build(base, data.metric, job.scratch))
    results = [result for k in job.ks for result in _sweep(job, data, sweep, k)]
    memory = resident() - before  # after the searches, which fault mapped indexes in
    for result in results:
        yield replace(result, build_s=seconds, memory_bytes=memory)


def _sweep(job: Job, data: Dataset, sweep: Sweep, k: int) -> Iterator[Result]:
    recalls: dict[str, list[float]] = {"": [], BATCH: []}
    for setting in sweep(k):
        case = BATCH if setting.batch else ""
        if saturated(recalls[case]):
            continue
        batches = [data.queries] if setting.batch else np.split(data.queries, len(data.queries))
        calls = [partial(setting.search, queries) for queries in batches]
        with nullcontext() if setting.batch else one_core():
            result = measure(Searches(calls, _answers), data.truth, k, job.seconds)
        recalls[case].append(result.recall or 0)
        yield replace(result, case=case, config=setting.config)


def _answers(ids: Any) -> list[Answer]:
    return [Answer(row) for row in np.atleast_2d(ids).tolist()]
