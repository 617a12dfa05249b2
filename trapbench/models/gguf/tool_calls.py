"""Reads tool calls out of a reply, in the formats of the common model families."""

import ast
import json
import re
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from trapbench.core.records import ToolCall
from trapbench.models.protocol import Tool


class _Call(NamedTuple):
    name: str
    arguments: Any


_Reader = Callable[[str], list[_Call]]
"""Takes what stands between a call's markers. Raises one of `_MALFORMED` if it is not of its format."""


class _Text(str):
    """An argument written with no quotes: only the tool's schema tells the text 12 from the number."""


_MALFORMED = (ValueError, SyntaxError, KeyError, TypeError, RecursionError)
_JSON = json.JSONDecoder(strict=False)
_GEMMA_QUOTE = '<|"|>'
_NAME = r"[\w.-]+"

HARMONY_CALL = re.compile(
    r"(?:<\|end\|>)?(?:<\|start\|>assistant)?(?:<\|channel\|>\w+)?"
    r" ?to=functions\.(?=[\w.-]+[^{}\n]*?<\|message\|>)"
)
"""The start of a gpt-oss call. It follows the thought directly, with no marker of an answer between."""
MAY_START_CALL = re.compile(r"[<\[{]")


def _match(pattern: str, text: str) -> re.Match[str]:
    if found := re.match(pattern, text, re.DOTALL):
        return found
    raise ValueError("another format")


def _json_calls(body: str) -> list[_Call]:
    """Hermes, Qwen, Granite, Llama 3 and early Mistral."""
    value = _JSON.raw_decode(body)[0]
    return [
        _Call(entry["name"], entry.get("arguments", entry.get("parameters", {})))
        for entry in (value if isinstance(value, list) else [value])
    ]


def _name_then_json(body: str) -> list[_Call]:
    """Later Mistral, gpt-oss, DeepSeek and Kimi: a name, markers of the family's own, and the arguments."""
    head = _match(rf"(?:function<｜tool▁sep｜>|functions\.)?({_NAME})(?:(?!<arg_key>)[^{{])*(?=\{{)", body)
    return [_Call(head[1], _JSON.raw_decode(body, head.end())[0])]


def _function_tags(body: str) -> list[_Call]:
    """Qwen 3.5, Qwen3-Coder, Nemotron and Seed."""
    name, inside = _match(rf"<function=({_NAME})>(.*)</function>", body).groups()
    return [_Call(name, _tagged(r"<parameter=([^>]+)>\n?(.*?)\n?</parameter>", inside))]


def _key_value_tags(body: str) -> list[_Call]:
    """GLM."""
    name, inside = _match(rf"({_NAME})(.*)", body).groups()
    return [_Call(name, _tagged(r"<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>", inside))]


def _invoke_tags(body: str) -> list[_Call]:
    """MiniMax, and DeepSeek from V3.2 on."""
    name, inside = _match(rf'"({_NAME})">(.*)', body).groups()
    pair = r'<(?:｜DSML｜)?parameter name="([^"]+)"[^>]*>(.*?)</(?:｜DSML｜)?parameter>'
    return [_Call(name, _tagged(pair, inside))]


def _tagged(pair: str, text: str) -> dict[str, _Text]:
    if re.sub(pair, "", text, flags=re.DOTALL).strip():
        raise ValueError("something stands outside the tags")
    return {name: _Text(value) for name, value in re.findall(pair, text, re.DOTALL)}


def _gemma_call(body: str) -> list[_Call]:
    """Gemma 4: like JSON, but with bare keys and a quote token of its own."""
    name, arguments = _match(rf"call:({_NAME})(\{{.*)", body).groups()
    pieces = [
        json.dumps(piece) if number % 2 else re.sub(rf"([{{,]\s*)({_NAME})\s*:", r'\1"\2":', piece)
        for number, piece in enumerate(arguments.split(_GEMMA_QUOTE))
    ]
    return [_Call(name, _JSON.decode("".join(pieces)))]


def _python_calls(body: str) -> list[_Call]:
    """LFM: a Python list of calls."""
    tree = ast.parse(body, mode="eval").body
    calls = []
    for node in tree.elts if isinstance(tree, ast.List) else [tree]:
        if not isinstance(node, ast.Call) or node.args:
            raise ValueError("not a call with named arguments")
        arguments = {item.arg: ast.literal_eval(item.value) for item in node.keywords}
        calls.append(_Call(ast.unparse(node.func), arguments))
    return calls


class _Format(NamedTuple):
    opening: str
    closing: str
    readers: tuple[_Reader, ...]


_FORMATS = (
    _Format("<tool_call>", "</tool_call>", (_json_calls, _function_tags, _key_value_tags)),
    _Format("<seed:tool_call>", "</seed:tool_call>", (_function_tags,)),
    _Format("<|tool_call>", "<tool_call|>", (_gemma_call,)),
    _Format("<|tool_call|>", "", (_json_calls,)),
    _Format("<|tool_call_start|>", "<|tool_call_end|>", (_json_calls, _python_calls)),
    _Format("<|tool_call_begin|>", "<|tool_call_end|>", (_name_then_json,)),
    _Format("<｜tool▁call▁begin｜>", "<｜tool▁call▁end｜>", (_name_then_json,)),
    _Format("<TOOLCALL>", "</TOOLCALL>", (_json_calls,)),
    _Format("[TOOL_CALLS]", "", (_json_calls, _name_then_json)),
    _Format("<|python_tag|>", "", (_json_calls,)),
    _Format("<invoke name=", "</invoke>", (_invoke_tags,)),
    _Format("<｜DSML｜invoke name=", "</｜DSML｜invoke>", (_invoke_tags,)),
)
_BY_OPENING = {entry.opening: entry for entry in _FORMATS}
_OPENING = re.compile("(" + "|".join(map(re.escape, _BY_OPENING)) + ")")
_GROUP_MARKER = re.compile(r"<[^<>\s]*(?:tool.calls|function_calls|:tool_call)[^<>\s]*>")
"""Some families put one more pair of markers around all their calls."""
_BARE_CALL = re.compile(r'\{\s*(?:"type"\s*:\s*"function"\s*,\s*)?"name"\s*:')


def read_calls(reply: str, tools: Sequence[Tool]) -> tuple[str, tuple[ToolCall, ...]]:
    """The words of a reply, and its calls. A malformed call has its raw text as arguments."""
    if harmony := HARMONY_CALL.search(reply):
        return reply[: harmony.start()].strip(), _read(reply[harmony.end() :], (_name_then_json,), tools)
    if _BARE_CALL.match(reply):
        return "", _read(reply, (_json_calls,), tools)
    words, *rest = _OPENING.split(reply)
    calls: tuple[ToolCall, ...] = ()
    for opening, section in zip(rest[::2], rest[1::2], strict=True):
        _, closing, readers = _BY_OPENING[opening]
        body, _, after = section.partition(closing) if closing else (section, "", "")
        calls += _read(body.strip(), readers, tools)
        words += after
    return (_GROUP_MARKER.sub("", words).strip() if calls else reply), calls


def calls_as_text(calls: Sequence[dict[str, Any]], template_source: str) -> str:
    """Earlier calls for a template that takes only content. Nothing if it names no marker that we know."""
    for opening, closing, readers in _FORMATS:
        if opening in template_source and "tool" in opening.lower() and _json_calls in readers:
            return "".join(f"{opening}{json.dumps(call, ensure_ascii=False)}{closing}" for call in calls)
    return ""


def _read(body: str, readers: Sequence[_Reader], tools: Sequence[Tool]) -> tuple[ToolCall, ...]:
    understood = []
    for reader in readers:
        with suppress(*_MALFORMED):
            understood = [(str(call.name), _as_json(call, tools)) for call in reader(body)]
            break
    # Mistral's templates insist on an id of nine letters or digits.
    return tuple(
        ToolCall(id=secrets.token_hex(5)[:9], name=name, arguments=arguments)
        for name, arguments in understood or [(_guess_name(body, tools), body)]
    )


def _as_json(call: _Call, tools: Sequence[Tool]) -> str:
    if isinstance(call.arguments, str):
        return call.arguments
    parameters = {tool.name: tool.parameters for tool in tools}.get(call.name, {})
    schemas = parameters.get("properties", {})
    if not isinstance(call.arguments, dict):
        raise TypeError("the arguments have no names")
    typed = {name: _typed(value, schemas.get(name, {})) for name, value in call.arguments.items()}
    return json.dumps(typed, ensure_ascii=False)


def _typed(value: Any, schema: dict[str, Any]) -> Any:
    takes_text = any("string" in option.get("type", "") for option in schema.get("anyOf", [schema]))
    if isinstance(value, _Text) and not takes_text:
        for parse in (json.loads, ast.literal_eval):
            with suppress(*_MALFORMED):
                return parse(value.strip())
    return value


def _guess_name(body: str, tools: Sequence[Tool]) -> str:
    names = {tool.name for tool in tools}
    return next((word for word in re.findall(r"[\w-]+", body) if word in names), "unknown")
