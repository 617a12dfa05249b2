"""Turns a publisher's Llama-architecture safetensors into a Q8_0 GGUF file, with no torch."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

_Q8_0 = gguf.GGMLQuantizationType.Q8_0
_F32 = gguf.GGMLQuantizationType.F32
_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_PLAIN_LLAMA = {
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_scaling": None,
    "rope_interleaved": False,
    "quantization_config": None,
}
"""Settings that change the arithmetic, with the only value that the conversion reproduces."""
_PRE_TOKENIZERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
"""llama.cpp's name for each way of splitting text before the merges."""


class NotConvertibleError(Exception):
    """A conversion would not be faithful. The message says why, as the end of a sentence."""


@dataclass(frozen=True, slots=True)
class _Tensor:
    name: str
    stored: NDArray[Any]
    """Mapped from the file, so that only one tensor is in memory at a time."""

    @property
    def kind(self) -> gguf.GGMLQuantizationType:
        block_size = gguf.GGML_QUANT_SIZES[_Q8_0][0]
        return _Q8_0 if self.stored.ndim == 2 and self.stored.shape[1] % block_size == 0 else _F32

    def values(self) -> NDArray[np.float32]:
        if self.stored.dtype == np.uint16:  # bfloat16 is the upper half of a float32
            return (self.stored.astype(np.uint32) << 16).view(np.float32)
        return self.stored.astype(np.float32)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, struct.error) as error:
        raise NotConvertibleError(f"its files are damaged or incomplete ({error!r})") from None


@_refusing_damage()
def check_convertible(folder: Path) -> None:
    """Needs only the JSON files, so that a refusal comes before the weights are downloaded."""
    _read_config(folder)
    _pre_tokenizer(_read_json(folder / "tokenizer.json"))


@_refusing_damage()
def convert(folder: Path, target: Path, name: str) -> None:
    config = _read_config(folder)
    tensors = list(_read_tensors(folder, config["num_hidden_layers"]))
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(name)
    add_shape(writer, config)
    add_vocabulary(writer, folder, config["vocab_size"])
    for tensor in tensors:
        shape = tensor.stored.shape
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, tensor.kind)))
        writer.add_tensor_info(tensor.name, shape, np.dtype(np.float32), size, tensor.kind)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for tensor in tensors:
            writer.write_tensor_data(gguf.quantize(_in_llama_order(tensor, config), tensor.kind))
    finally:
        writer.close()


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, TypeError):
        raise NotConvertibleError(f"it has no readable {path.name}") from None


def _read_config(folder: Path) -> dict[str, Any]:
    config = _read_json(folder / "config.json")
    if config.get("architectures") != ["LlamaForCausalLM"]:
        raise NotConvertibleError(f"its architecture is {config.get('model_type', 'unknown')}, not Llama")
    for setting, plain in _PLAIN_LLAMA.items():
        if config.get(setting, plain) != plain:
            raise NotConvertibleError(f"it sets {setting}")
    rope = config.get("rope_parameters") or {}
    if rope.get("rope_type", "default") != "default":
        raise NotConvertibleError("it scales its positions")
    heads = config["num_attention_heads"]
    config["num_key_value_heads"] = config.get("num_key_value_heads") or heads
    config["head_dim"] = config.get("head_dim") or config["hidden_size"] // heads
    config["rope_theta"] = rope.get("rope_theta") or config.get("rope_theta", 10_000)
    return config


def add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(config["head_dim"])
    writer.add_value_length(config["head_dim"])
    writer.add_rope_dimension_count(config["head_dim"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])


def _pre_tokenizer(tokenizer: dict[str, Any]) -> str:
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = splitter.get("pretokenizers", [splitter])
    name = _PRE_TOKENIZERS.get(tuple(step.get("type") for step in steps))
    model = tokenizer.get("model", {})
    plain_steps = all(
        step.get("individual_digits", True)
        and step.get("use_regex", True)
        and not step.get("add_prefix_space")
        for step in steps
    )
    plain_merges = model.get("type") == "BPE" and not model.get("ignore_merges")
    if not (name and plain_steps and plain_merges) or tokenizer.get("normalizer"):
        raise NotConvertibleError("its tokenizer is of a kind that the conversion does not know")
    return name


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _read_json(folder / "tokenizer.json")
    entries = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        entries[added["id"]] = (added["content"], kind)
    if max(entries) >= size:
        raise NotConvertibleError("its tokenizer has more tokens than its weights")
    rows = [entries.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer))
    writer.add_token_list([text for text, _ in rows])
    writer.add_token_types([kind for _, kind in rows])
    special = gguf.SpecialVocab(folder, load_merges=True, n_vocab=size)
    special.add_special_token.setdefault("bos", False)
    special.add_to_gguf(writer, quiet=True)


def _read_tensors(folder: Path, layers: int) -> Iterator[_Tensor]:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            (header_size,) = struct.unpack("<Q", file.read(8))
            header = json.loads(file.read(header_size))
        for published, entry in header.items():
            if published == "__metadata__" or published.endswith("rotary_emb.inv_freq"):
                continue
            name = names.get_name(published, try_suffixes=(".weight",))
            if name is None or entry["dtype"] not in _STORED_AS:
                raise NotConvertibleError(f"it has a tensor of an unknown kind, {published}")
            start = 8 + header_size + entry["data_offsets"][0]
            yield _Tensor(
                name, np.memmap(path, _STORED_AS[entry["dtype"]], "r", start, tuple(entry["shape"]))
            )


def _in_llama_order(tensor: _Tensor, config: dict[str, Any]) -> NDArray[np.float32]:
    """Transformers rotates the two halves of a head, and llama.cpp its neighbouring pairs."""
    values = tensor.values()
    if not tensor.name.endswith((".attn_q.weight", ".attn_k.weight")):
        return values
    by_halves = values.reshape(-1, 2, config["head_dim"] // 2, values.shape[1])
    return by_halves.swapaxes(1, 2).reshape(values.shape)
