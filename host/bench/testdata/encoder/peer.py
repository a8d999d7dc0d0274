"""Embeds texts with ONNX Runtime, for BenchmarkEncoder.

It prints the folder of the publisher's files. Then each line of its input is a
request in JSON, and each line of its output the reply.
"""

import json
import os
import sys
import tempfile
import time

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
EXPORTED = "Xenova/all-MiniLM-L6-v2"


def sessions(folder, cores):
    """Returns the model with fused layers, by the bits of its weights."""
    paths = {32: os.path.join(folder, "32.onnx"), 8: os.path.join(folder, "8.onnx")}
    exported = hf_hub_download(EXPORTED, "onnx/model.onnx")
    fused = optimize_model(exported, "bert", num_heads=12, hidden_size=384, opt_level=0)
    fused.save_model_to_file(paths[32])
    quantize_dynamic(paths[32], paths[8], extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    # Otherwise its idle threads would spin through the next measurement.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return {bits: onnxruntime.InferenceSession(path, options) for bits, path in paths.items()}


def embed(session, vocabulary, texts):
    ids = np.array([[vocabulary[word] for word in ["[CLS]", *text.split(), "[SEP]"]] for text in texts])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    means = session.run(None, inputs)[0].mean(axis=1)
    return means / np.linalg.norm(means, axis=1, keepdims=True), ids.size


def main():
    replies, sys.stdout = sys.stdout, sys.stderr
    files = [hf_hub_download(MODEL, name) for name in ("tokenizer.json", "config.json", "model.safetensors")]
    with open(files[0], encoding="utf-8") as tokenizer:
        vocabulary = json.load(tokenizer)["model"]["vocab"]
    with tempfile.TemporaryDirectory() as folder:
        by_bits = sessions(folder, int(sys.argv[1]))
    print(json.dumps(os.path.dirname(files[0])), file=replies, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        start, cpu = time.perf_counter_ns(), time.process_time_ns()
        vectors, tokens = embed(by_bits[request["Bits"]], vocabulary, request["Texts"])
        reply = {"Wall": time.perf_counter_ns() - start, "CPU": time.process_time_ns() - cpu}
        print(json.dumps(reply | {"Tokens": tokens, "First": vectors[0].tolist()}), file=replies, flush=True)


main()
