"""Holds an answer to a JSON Schema, and sees that it ends before the token cap does."""

import json
import re
from typing import Any

from llama_cpp.llama_grammar import json_schema_to_gbnf

from trapbench.core.errors import CallFailedError

# The library's own rule lets a raw line break into a string, which is not JSON.
_CHARACTER_RULE = r'char ::= [^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})'
_SHARE_FOR_A_STRING = 0.6
_SHORTEST_STRING = 8
_LONGEST_NUMBER = 52
"""Characters, in the library's grammar."""


def grammar_for(schema: dict[str, Any]) -> str:
    """Every field is asked for, since only required ones keep the schema's order."""
    try:
        rules = json_schema_to_gbnf(json.dumps(_all_required(schema)))
    except (AssertionError, ValueError, KeyError) as error:
        raise CallFailedError(f"the answer cannot be held to this JSON schema: {error}") from None
    rules = re.sub(r"(?m)^char ::= .*$", lambda _: _CHARACTER_RULE, rules)
    return re.sub(r"(?m)^root ::= (.*)$", r"root ::= [ \\n]{0,2} (\1)", rules)


class JsonProgress:
    """Follows an answer as it is written. A grammar alone would let a string run on until it is cut."""

    def __init__(self, schema: dict[str, Any], max_tokens: int) -> None:
        self._spare = max_tokens - _tokens_for_structure(schema)
        self._left_for_string: int | None = None
        self._escaping = False
        self._depth = 0
        self.is_whole = False

    def add(self, piece: bytes) -> None:
        """One token."""
        if self._left_for_string is not None:
            self._left_for_string -= 1
        self._spare -= 1
        for character in piece.decode("latin-1"):
            if self._left_for_string is None:
                self._outside_string(character)
            elif character == '"' and not self._escaping:
                self._left_for_string = None
            else:
                self._escaping = character == "\\" and not self._escaping

    def due(self) -> str | None:
        """What should come next, if the grammar allows it there. A number or a choice is never hurried."""
        if self._left_for_string is None:
            return "]" if self._spare <= 0 else None
        return '"' if self._left_for_string <= 0 else None

    def _outside_string(self, character: str) -> None:
        if character == '"':
            self._left_for_string = max(_SHORTEST_STRING, int(self._spare * _SHARE_FOR_A_STRING))
        elif character in "{[":
            self._depth += 1
        elif character in "}]":
            self._depth -= 1
            self.is_whole = self._depth == 0


def _all_required(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_all_required(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    changed = {name: _all_required(value) for name, value in schema.items()}
    if schema.get("type") == "object" and "properties" in schema:
        changed |= {"required": list(schema["properties"]), "additionalProperties": False}
    return changed


def _tokens_for_structure(schema: dict[str, Any]) -> int:
    """The most that all but the free text can take: a token for each byte."""
    punctuation = len('"" : , ')
    if "enum" in schema:
        return max(len(json.dumps(choice)) for choice in schema["enum"])
    if "properties" in schema:
        fields = schema["properties"].items()
        return punctuation + sum(
            len(json.dumps(name)) + punctuation + _tokens_for_structure(field) for name, field in fields
        )
    if "items" in schema:
        return punctuation + _tokens_for_structure(schema["items"])
    return _SHORTEST_STRING + punctuation if schema.get("type") in ("string", "boolean") else _LONGEST_NUMBER
