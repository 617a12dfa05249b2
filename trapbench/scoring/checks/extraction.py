"""Takes the final version of a Python function out of a reply, with what it depends on."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from trapbench.core.records import Span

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
class Program:
    statements: tuple[str, ...]
    place: Span
    """Where the function's final version stands in the reply."""
    fault: str = ""
    """Why that version is not valid Python."""


@dataclass(frozen=True)
class _Piece:
    place: Span
    source: str
    nodes: tuple[ast.stmt, ...] = ()
    fault: str = ""


def extract_program(text: str, function: str) -> Program | None:
    pieces = list(_pieces(text))
    versions = [piece for piece in pieces if _defines(piece, function)]
    if not versions:
        return None
    final = versions[-1]
    others = (node for piece in pieces if piece is not final for node in piece.nodes)
    needed = [node for node in others if isinstance(node, _DEFINITIONS) and function not in _names(node)]
    return Program(tuple(map(ast.unparse, [*needed, *final.nodes])), final.place, final.fault)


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
