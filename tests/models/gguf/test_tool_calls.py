import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.models.gguf.reading import ReplyReader
from trapbench.models.gguf.tool_calls import read_calls
from trapbench.models.protocol import Tool

FIELDS = {"zip": {"type": "string"}, "items": {"type": "array"}}
TOOLS = (Tool("find_order", "Finds an order.", {"type": "object", "properties": FIELDS}),)
ARGUMENTS = {"zip": "60200", "items": ["čaj, a: b", 2]}
AS_JSON = json.dumps(ARGUMENTS, ensure_ascii=False)
ITEMS = '["čaj, a: b", 2]'
NAMED = f'{{"name": "find_order", "arguments": {AS_JSON}}}'
CALLS = {
    "hermes": f"<tool_call>\n{NAMED}\n</tool_call>",
    "qwen 3.5": "<tool_call>\n<function=find_order>\n<parameter=zip>\n60200\n</parameter>\n"
    f"<parameter=items>\n{ITEMS}\n</parameter>\n</function>\n</tool_call>",
    "glm": "<tool_call>find_order\n<arg_key>zip</arg_key><arg_value>60200</arg_value>"
    f"<arg_key>items</arg_key>\n<arg_value>{ITEMS}</arg_value></tool_call>",
    "gemma 4": '<|tool_call>call:find_order{zip:<|"|>60200<|"|>,items:[<|"|>čaj, a: b<|"|>,2]}<tool_call|>',
    "mistral nemo": f"[TOOL_CALLS][{NAMED}]",
    "mistral small": f"[TOOL_CALLS]find_order[CALL_ID]a1b2c3d4e[ARGS]{AS_JSON}",
    "granite": f"<|tool_call|>[{NAMED}]",
    "lfm": f'<|tool_call_start|>[find_order(zip="60200", items={ITEMS})]<|tool_call_end|>',
    "deepseek": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>find_order\n"
    f"```json\n{AS_JSON}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.find_order:0"
    f"<|tool_call_argument_begin|>{AS_JSON}<|tool_call_end|><|tool_calls_section_end|>",
    "minimax": '<minimax:tool_call><invoke name="find_order"><parameter name="zip">60200</parameter>'
    f'<parameter name="items">{ITEMS}</parameter></invoke></minimax:tool_call>',
}


def read(written):
    reader = ReplyReader(TOOLS, lambda _delta: None)
    for character in written:
        reader.feed(character)
    text, reasoning, calls = reader.finish()
    return text, reasoning, [(call.name, json.loads(call.arguments)) for call in calls]


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_each_familys_calls_are_read(call):
    assert read(f"<think>Hm.</think>Hned.\n{call}{call}") == ("Hned.", "Hm.", [("find_order", ARGUMENTS)] * 2)


@pytest.mark.parametrize("start", ["", "<|python_tag|>"])
def test_llama_3_calls_in_bare_json(start):
    assert read(start + NAMED.replace("arguments", "parameters")) == ("", "", [("find_order", ARGUMENTS)])


@pytest.mark.parametrize(
    "header",
    [
        "<|channel|>commentary to=functions.find_order <|constrain|>json",
        " to=functions.find_order<|channel|>commentary json",
    ],
)
def test_gpt_oss_calls_straight_after_its_thought(header):
    written = f"<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant{header}<|message|>{AS_JSON}"

    assert read(written) == ("", "Hm.", [("find_order", ARGUMENTS)])


def test_a_call_that_is_only_thought_of_is_not_made():
    assert read(f"<think>{CALLS['hermes']}</think>Ne.") == ("Ne.", CALLS["hermes"], [])


@pytest.mark.parametrize(
    ("opening", "body", "name"),
    [
        ("<tool_call>", '{"name": "find_order", "arguments": {"zip": 6', "find_order"),
        ("<tool_call>", "<function=find_order><parameter=zip>602", "find_order"),
        ("<|tool_call>", "call:find_order{zip:", "find_order"),
        ("[TOOL_CALLS]", "find_order[ARGS]{zip}", "find_order"),
        ("<tool_call>", "I will look it up", "unknown"),
        ("<tool_call>", "[]", "unknown"),
    ],
)
def test_a_malformed_call_keeps_its_raw_text(opening, body, name):
    text, calls = read_calls(opening + body, TOOLS)

    assert (text, [(call.name, call.arguments) for call in calls]) == ("", [(name, body)])


def test_words_that_only_look_like_a_call_are_shown_in_the_end():
    deltas = []
    reader = ReplyReader(TOOLS, deltas.append)
    reader.feed("Cena [v Kč] je {12}.")

    assert reader.finish() == ("Cena [v Kč] je {12}.", "", ())
    assert "".join(delta.text for delta in deltas) == "Cena [v Kč] je {12}."


@given(st.sampled_from(list(CALLS.values())), st.integers(0, 200), st.integers(0, 200), st.text(max_size=3))
def test_no_damage_to_a_call_raises(call, start, end, filler):
    _, calls = read_calls(call[:start] + filler + call[end:], TOOLS)

    assert len({call.id for call in calls}) == len(calls)
