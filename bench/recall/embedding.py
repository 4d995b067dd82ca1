"""Sentence embeddings from all-MiniLM-L6-v2, run in float32 by ONNX Runtime."""

import inspect
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tqdm.contrib.concurrent import thread_map

from exact import Vectors

MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2 as ONNX
DIMENSIONS = 384
MAX_TOKENS = 256
BATCH_TOKENS = 512


def normalized(vectors: Vectors) -> Vectors:
    """Scales each row to unit length, in place."""
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


def minilm(texts: Sequence[str]) -> Vectors:
    """Embeds texts as sentence-transformers does: the mean over tokens, at unit length."""
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    tokens = [encoding.ids for encoding in tokenizer.encode_batch(list(texts))]

    # A thread per batch, since threads that share one batch stall whenever a core is busy.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)

    def embed(rows: NDArray[np.intp]) -> None:
        ids = np.array([tokens[row] for row in rows], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vectors[rows] = session.run(None, inputs)[0].mean(axis=1)

    thread_map(embed, _batches(tokens), max_workers=os.cpu_count(), desc="minilm", mininterval=10)
    return normalized(vectors)


def wordllama(texts: Sequence[str]) -> Vectors:
    """Embeds texts with WordLlama's static 256-dimension model, which ships in its wheel."""
    from wordllama import WordLlama  # here, because importing it turns on every library's logging

    wheel = Path(inspect.getfile(WordLlama)).parent
    model = WordLlama.load(dim=256, cache_dir=wheel, disable_download=True)
    return normalized(np.asarray(model.embed(list(texts)), np.float32))


def _batches(tokens: list[list[int]]) -> list[NDArray[np.intp]]:
    """Groups rows of equal length, so that no time goes on padding."""
    lengths = np.array([len(ids) for ids in tokens])
    batches: list[NDArray[np.intp]] = []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        batches += np.array_split(rows, len(rows) * length // BATCH_TOKENS + 1)
    return batches
