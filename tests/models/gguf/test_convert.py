"""That a conversion works is shown by the real model's answers; these are its refusals."""

import json

import pytest

from trapbench.models.gguf.convert import NotConvertibleError, check_convertible, convert

CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "num_attention_heads": 2,
    "hidden_size": 64,
    "num_hidden_layers": 1,
}
TOKENIZER = {"model": {"type": "BPE"}, "pre_tokenizer": {"type": "ByteLevel"}}


def write(folder, config, tokenizer):
    for name, content in {"config.json": CONFIG | config, "tokenizer.json": TOKENIZER | tokenizer}.items():
        (folder / name).write_text(json.dumps(content), encoding="utf-8")


@pytest.mark.parametrize(
    ("config", "tokenizer", "cause"),
    [
        ({"architectures": ["Qwen3ForCausalLM"], "model_type": "qwen3"}, {}, "qwen3, not Llama"),
        ({"rope_scaling": {"rope_type": "llama3"}}, {}, "rope_scaling"),
        ({"rope_parameters": {"rope_type": "yarn"}}, {}, "scales its positions"),
        ({"attention_bias": True}, {}, "attention_bias"),
        ({"hidden_size": None}, {}, "damaged or incomplete"),
        ({}, {"pre_tokenizer": {"type": "Metaspace"}}, "tokenizer"),
        ({}, {"normalizer": {"type": "NFC"}}, "tokenizer"),
    ],
)
def test_what_would_not_be_faithful_is_refused(tmp_path, config, tokenizer, cause):
    write(tmp_path, config, tokenizer)

    with pytest.raises(NotConvertibleError, match=cause):
        check_convertible(tmp_path)


def test_damaged_weights_are_refused(tmp_path):
    write(tmp_path, {}, {})
    (tmp_path / "model.safetensors").write_bytes(b"cut")

    with pytest.raises(NotConvertibleError, match="damaged or incomplete"):
        convert(tmp_path, tmp_path / "m.gguf", "m")
