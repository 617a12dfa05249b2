"""Random-weight models of real shapes. They take as long as trained ones, and every reply runs to its cap."""

from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

from trapbench.core.folders import cache_folder
from trapbench.models.gguf.convert import add_shape, add_vocabulary

TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
VOCABULARY_SIZE = 49_152
DIGITS = range(32, 42)
"""The only tokens that these models write. They are read back alike, so every peer's cache stays whole."""
SHAPES = {
    # width, feed-forward width, layers, heads, key-value heads, quantisation
    "1B": (2048, 8192, 16, 32, 8, gguf.GGMLQuantizationType.Q4_0),
    "135M": (576, 1536, 30, 9, 3, gguf.GGMLQuantizationType.Q8_0),
}


def random_model(shape: str) -> Path:
    path = cache_folder() / "benchmarks" / f"random-{shape}.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_model(path.with_suffix(".part"), *SHAPES[shape])
        path.with_suffix(".part").replace(path)
    return path


def write_model(path, width, feed_forward, layers, heads, kv_heads, kind):
    writer = gguf.GGUFWriter(path, "llama")
    config = {
        "max_position_embeddings": 8192,
        "hidden_size": width,
        "intermediate_size": feed_forward,
        "num_hidden_layers": layers,
        "num_attention_heads": heads,
        "num_key_value_heads": kv_heads,
        "head_dim": width // heads,
        "rope_theta": 100_000,
        "rms_norm_eps": 1e-5,
        "vocab_size": VOCABULARY_SIZE,
    }
    add_shape(writer, config)
    add_vocabulary(writer, Path(snapshot_download(TOKENIZER, allow_patterns="*.json")), VOCABULARY_SIZE)
    generator = np.random.default_rng(1)

    def random_rows(rows, columns, deviation):
        return gguf.quantize(generator.normal(0, deviation, (rows, columns)).astype(np.float32), kind)

    def matrix(rows, columns):
        return random_rows(64, columns, 0.02)[generator.integers(64, size=rows)]

    # Half of the digits point the opposite way to the rest, so one of them always wins.
    directions = generator.normal(0, 2, (len(DIGITS) // 2, width)).astype(np.float32)
    output = matrix(VOCABULARY_SIZE, width)
    output[DIGITS] = gguf.quantize(np.concatenate([directions, -directions]), kind)
    writer.add_tensor("output.weight", output, raw_dtype=kind)
    writer.add_tensor("token_embd.weight", matrix(VOCABULARY_SIZE, width), raw_dtype=kind)
    writer.add_tensor("output_norm.weight", np.ones(width, np.float32))
    kv_width = width // heads * kv_heads
    sizes = {
        "attn_q": (width, width),
        "attn_k": (kv_width, width),
        "attn_v": (kv_width, width),
        "attn_output": (width, width),
        "ffn_gate": (feed_forward, width),
        "ffn_up": (feed_forward, width),
        "ffn_down": (width, feed_forward),
    }
    for layer in range(layers):
        for name, size in sizes.items():
            writer.add_tensor(f"blk.{layer}.{name}.weight", matrix(*size), raw_dtype=kind)
        for name in ("attn_norm", "ffn_norm"):
            writer.add_tensor(f"blk.{layer}.{name}.weight", np.ones(width, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
