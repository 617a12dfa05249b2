"""Tiny GGUF models for tests: some with random weights, some that recite a script."""

from itertools import pairwise

import gguf
import numpy as np

CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n{{ '' }}"
)
THINKING = CHATML + "{% if enable_thinking is false %}<think></think>{% endif %}"
ALWAYS_THINKING = CHATML + "<think>"
WITH_TOOLS = (
    "{% if tools %}{{ tools | tojson }}{% endif %}"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}"
    "{% for call in m.tool_calls %}<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}"
    "<|im_end|>\n{% endfor %}<|im_start|>assistant\n{{ '' }}"
)
END = "<|im_end|>"
_CONTROL = ["<s>", "<|im_start|>", END]
_ADDED = ["<think>", "</think>", "<tool_call>", "</tool_call>"]
_SPACE = "▁"
_HEADS = 2


def random_model(path, architecture="llama", template=CHATML, context=4096, **sampling):
    """Writes lowercase letters without end, each depending on all that came before."""
    tokens = _tokens([])
    generator = np.random.default_rng(7)
    width = 64

    def weights(*shape):
        return generator.normal(0, 2 / np.sqrt(shape[-1]), shape)

    # Letters point in opposite ways in pairs, so that one of them always beats the other tokens' zero.
    output = np.zeros((len(tokens), width))
    output[tokens.index("<0x61>") :][:26] = np.concatenate([directions := weights(13, width), -directions])
    tensors = {"token_embd": generator.normal(0, 0.1, (len(tokens), width)), "output": output}
    _write(
        path,
        architecture,
        tokens,
        template,
        context,
        tensors | _layers(architecture, width, weights),
        sampling,
    )
    return path


def reciting_model(path, script, template=CHATML, context=4096):
    """After each piece of the script comes the next, and after any other token the first.

    A piece is a token: text, or one byte. One that stands a second time loops the script.
    """
    pieces = [
        f"<0x{piece[0]:02X}>" if isinstance(piece, bytes) else piece.replace(" ", _SPACE) for piece in script
    ]
    tokens = _tokens(pieces)
    width = len(tokens) + -len(tokens) % 32
    following = dict.fromkeys(tokens, pieces[0]) | dict(pairwise(pieces))
    output = np.zeros((len(tokens), width))
    for token, successor in following.items():
        output[tokens.index(successor), tokens.index(token)] = 5
    tensors = {"token_embd": np.eye(len(tokens), width), "output": output}
    _write(
        path,
        "llama",
        tokens,
        template,
        context,
        tensors | _layers("llama", width, lambda *shape: np.zeros(shape)),
    )
    return path


def _tokens(pieces):
    single_bytes = [f"<0x{byte:02X}>" for byte in range(256)]
    return list(dict.fromkeys(["<unk>", *_CONTROL, *_ADDED, *single_bytes, _SPACE, *pieces]))


def _token_type(token):
    if token.startswith("<0x"):
        return gguf.TokenType.BYTE
    kinds = dict.fromkeys(_CONTROL, gguf.TokenType.CONTROL) | dict.fromkeys(
        _ADDED, gguf.TokenType.USER_DEFINED
    )
    return (kinds | {"<unk>": gguf.TokenType.UNKNOWN}).get(token, gguf.TokenType.NORMAL)


def _layers(architecture, width, weights):
    """Two layers. gemma3 has a sliding window, mamba is recurrent, and lfm2 is a hybrid."""
    ones, head_ones, inner = np.ones(width), np.ones(width // _HEADS), 2 * width

    def block(*names):
        return {name: weights(width, width) for name in names}

    def attention():
        return block("attn_q", "attn_k", "attn_v", "attn_output")

    def feed_forward():
        return block("ffn_gate", "ffn_up", "ffn_down") | {"attn_norm": ones, "ffn_norm": ones}

    def mamba():
        return {
            "attn_norm": ones,
            "ssm_in": weights(2 * inner, width),
            "ssm_conv1d": weights(inner, 4),
            "ssm_conv1d.bias": np.zeros(inner),
            "ssm_x": weights(4 + 2 * 16, inner),
            "ssm_dt": weights(inner, 4) / 10,
            "ssm_dt.bias": np.full(inner, -2.0),
            "ssm_a": np.full((inner, 16), -0.05),
            "ssm_d": np.ones(inner),
            "ssm_out": weights(width, inner),
        }

    head_norms = {"attn_q_norm": 2 * head_ones, "attn_k_norm": 2 * head_ones}  # sharp attention
    if architecture == "mamba":
        layers = [mamba(), mamba()]
    elif architecture == "lfm2":
        convolution = {"shortconv.conv": weights(width, 3), "shortconv.in_proj": weights(3 * width, width)}
        layers = [
            convolution | block("shortconv.out_proj") | feed_forward(),
            attention() | head_norms | feed_forward(),
        ]
    elif architecture == "gemma3":
        norms = head_norms | {"post_attention_norm": ones, "post_ffw_norm": ones}
        layers = [attention() | feed_forward() | norms for _ in range(2)]
    else:
        layers = [attention() | feed_forward() for _ in range(2)]
    tensors = {
        f"blk.{number}.{name}": value for number, layer in enumerate(layers) for name, value in layer.items()
    }
    return tensors | {"token_embd_norm" if architecture == "lfm2" else "output_norm": ones}


def _write(path, architecture, tokens, template, context, tensors, sampling=None):
    width = tensors["output"].shape[1]
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_context_length(context)
    writer.add_embedding_length(width)
    writer.add_block_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    if architecture == "mamba":
        writer.add_ssm_conv_kernel(4)
        writer.add_ssm_inner_size(2 * width)
        writer.add_ssm_state_size(16)
        writer.add_ssm_time_step_rank(4)
    else:
        writer.add_feed_forward_length(width)
        writer.add_head_count(_HEADS)
        writer.add_head_count_kv([0, _HEADS] if architecture == "lfm2" else _HEADS)
    if architecture == "lfm2":
        writer.add_shortconv_l_cache(3)
    if architecture == "gemma3":
        writer.add_sliding_window(96)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_types([_token_type(token) for token in tokens])
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_bos_token_id(tokens.index("<s>"))
    writer.add_eos_token_id(tokens.index(END))
    for name, value in (sampling or {}).items():
        (writer.add_float32 if isinstance(value, float) else writer.add_int32)(
            f"general.sampling.{name}", value
        )
    if template:
        writer.add_chat_template(template)
    for name, values in tensors.items():
        suffix = "" if name.endswith((".bias", "ssm_a", "ssm_d")) else ".weight"
        writer.add_tensor(name + suffix, values.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
