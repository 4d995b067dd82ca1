-- Embeds a text with all-MiniLM-L6-v2, as the demo's vectors were. It needs the Python driver, and:
-- pip install onnxruntime 'tokenizers<1' huggingface_hub
CREATE OR REPLACE FUNCTION embed ARGUMENTS (text String) RETURNS Array(Float32)
ENGINE = Python(deterministic = 1, timeout = 60) AS $$
import os

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

for file in ("tokenizer.json", "onnx/model.onnx"):
    if not os.path.exists(file):
        hf_hub_download("Xenova/all-MiniLM-L6-v2", file, local_dir=".")
tokenizer = Tokenizer.from_file("tokenizer.json")
tokenizer.no_padding()
tokenizer.enable_truncation(256)
model = onnxruntime.InferenceSession("onnx/model.onnx")

def embed(text):
    ids = numpy.array([tokenizer.encode(text).ids])
    inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
    mean = model.run(None, inputs)[0][0].mean(axis=0)
    return (mean / numpy.linalg.norm(mean)).tolist()
$$;
