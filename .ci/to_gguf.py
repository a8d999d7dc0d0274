"""Converts SmolLM2's published files into the 8-bit GGUF that llama.cpp serves.

Usage: to_gguf.py FOLDER OUTPUT. llama.cpp's own converter would need PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray


def add_shape(writer: gguf.GGUFWriter, config: dict[str, int]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokeniser(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokeniser = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokeniser["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokeniser["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def pair_up(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """llama.cpp rotates neighbouring rows of a head, where the publisher rotates its two halves."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, int]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        # A bfloat16 is the upper half of a float32.
        halves = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        weights = (halves.astype(np.uint32) << 16).view(np.float32)
        if "q_proj" in name:
            weights = pair_up(weights, config["num_attention_heads"])
        elif "k_proj" in name:
            weights = pair_up(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


def convert(folder: Path, output: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_tokeniser(writer, folder)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
