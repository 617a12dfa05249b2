"""Whether the final version of the function that a reply writes passes a key's cases."""

import ast
import json
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from trapbench.core.key import CodeCase, CodeCheck
from trapbench.core.phrase import Phrase, phrase
from trapbench.core.records import Outcome
from trapbench.core.stored import Span
from trapbench.core.text import one_line
from trapbench.scoring.checks.process import try_calls

_LONGEST_VALUE = 120

_FENCED = re.compile(
    r"^[ \t]*(?P<fence>`{3,9}|~{3,9})(?:python (?=def |import |from )|[^\n`]*\n)"
    r"(?P<code>.*?)(?:(?P=fence)[ \t\r]*$|\Z)",
    re.MULTILINE | re.DOTALL,
)
# A line that starts like code, with the lines that are indented under it or close its brackets.
_STATEMENT = re.compile(
    r"^(?P<indent>[ \t]*)(?:@\w[^\n]*\n(?P=indent))?(?:def |class |import |from [\w.]+ import |\w+ ?= )[^\n]*"
    r"(?:\n(?:[ \t\r]*\n)*(?P=indent)[ \t)\]}#][^\n]*)*",
    re.MULTILINE,
)
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


@dataclass(frozen=True)
class _Piece:
    """A stretch of the reply that looks like code."""

    place: Span
    source: str
    nodes: tuple[ast.stmt, ...] = ()
    fault: str = ""
    """Why it is not valid Python."""


async def check_code(check: CodeCheck, text: str, cut: bool, *, run_code: bool) -> Outcome:
    pieces = list(_pieces(text))
    final = next((piece for piece in reversed(pieces) if _defines(piece, check.function)), None)
    if cut and not (final and text[final.place.end :].strip()):
        return Outcome.because(
            phrase("the reply was cut off before its function ended"), score=None, flag="truncated"
        )
    # Even a reply with no function stays unscored, or a run without the option would hold only failures.
    if not run_code:
        return Outcome.because(
            phrase("a model's code runs only when you ask for it with --run-code"), score=None
        )
    if final is None:
        return Outcome.because(phrase("the reply defines no function {name}", name=check.function), score=0)
    try:
        fault = await _first_fault(check, final, pieces)
    except OSError as error:
        reason = phrase("the code could not be run on this computer: {error}", error=str(error))
        return Outcome.because(reason, score=None)
    reason = fault or phrase(
        "{name} passes every case ({count}) and leaves its arguments unchanged",
        name=check.function,
        count=str(len(check.cases)),
    )
    return Outcome.because(reason, score=0 if fault else 1, evidence=(final.place,))


async def _first_fault(check: CodeCheck, final: _Piece, pieces: list[_Piece]) -> Phrase | None:
    if final.fault:
        error = one_line(final.fault, _LONGEST_VALUE)
        return phrase("{name} is not valid Python: {error}", name=check.function, error=error)
    cases = [CodeCase(**case.model_dump(mode="json")) for case in check.cases]
    statements = _statements(check.function, final, pieces)
    results = await try_calls(statements, check.function, [case.arguments for case in cases])
    for number, (case, result) in enumerate(zip(cases, results, strict=False), 1):
        if fault := _fault(case, result):
            call = f"{check.function}({_shown(case.arguments)[1:].removesuffix(']')})"
            return phrase("case {number}, {call}: {fault}", number=str(number), call=call, fault=fault)
    return None


def _fault(case: CodeCase, result: dict[str, Any]) -> Phrase | None:
    if "returned" not in result:
        error = one_line(str(result.get("fault", "it gives no result")), _LONGEST_VALUE)
        return phrase("{error}", error=error)
    if not _same(result["returned"], case.returns):
        return phrase(
            "it returns {got}, not {wanted}", got=_shown(result["returned"]), wanted=_shown(case.returns)
        )
    return phrase("it changes its arguments") if result.get("changed") else None


def _same(got: Any, wanted: Any) -> bool:
    """Equal as data: 2.0 is 2 and rounding errors are forgiven, but true is not 1."""
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(_same, got, wanted))
    if isinstance(got, dict) and isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(_same(got[name], wanted[name]) for name in wanted)
    if isinstance(got, bool) != isinstance(wanted, bool):
        return False
    if isinstance(got, float) and isinstance(wanted, int | float):
        return math.isclose(got, wanted, abs_tol=1e-12)
    return bool(got == wanted)


def _shown(value: Any) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), _LONGEST_VALUE)


def _statements(function: str, final: _Piece, pieces: list[_Piece]) -> tuple[str, ...]:
    """The function's final version, after all that it may depend on."""
    others = (node for piece in pieces if piece is not final for node in piece.nodes)
    needed = [node for node in others if isinstance(node, _DEFINITIONS) and function not in _names(node)]
    return tuple(map(ast.unparse, [*needed, *final.nodes]))


def _pieces(text: str) -> Iterator[_Piece]:
    prose_start = 0
    for block in _FENCED.finditer(text):
        yield from _loose_pieces(text, prose_start, block.start())
        whole = _parsed(text, *block.span("code"))
        # A block may mix code with its printed output.
        yield from _loose_pieces(text, *block.span("code")) if whole.fault else [whole]
        prose_start = block.end()
    yield from _loose_pieces(text, prose_start, len(text))


def _loose_pieces(text: str, start: int, end: int) -> Iterator[_Piece]:
    return (_parsed(text, *found.span()) for found in _STATEMENT.finditer(text, start, end))


def _parsed(text: str, start: int, end: int) -> _Piece:
    place = Span(start=start, end=end)
    source = textwrap.dedent(text[start:end].replace("\r\n", "\n").replace("\u00a0", " "))
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
            ast.unparse(module)  # It gives up at a shallower nesting than the parser does.
    except SyntaxError as error:
        return _Piece(place, source, fault=error.msg)
    except (ValueError, RecursionError, MemoryError):
        return _Piece(place, source, fault="it cannot be parsed")
    return _Piece(place, source, tuple(module.body))


def _defines(piece: _Piece, function: str) -> bool:
    if piece.fault:
        return bool(re.match(rf"(?:@.*\n)?def {re.escape(function)}\b", piece.source))
    return any(function in _names(node) and not _is_signature(node) for node in piece.nodes)


def _names(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Assign):
        return [target.id for target in node.targets if isinstance(target, ast.Name)]
    return [node.name] if isinstance(node, ast.FunctionDef) else []


def _is_signature(node: ast.stmt) -> bool:
    """A function with no body but a docstring or "..." is only being talked about."""
    return isinstance(node, ast.FunctionDef) and all(
        isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant) for line in node.body
    )
