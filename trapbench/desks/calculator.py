"""Arithmetic written by a model, evaluated in bounded time and memory."""

import ast
import math
import operator
import re
from collections.abc import Callable

from trapbench.desks.database import RefusedError

_MAX_CHARACTERS = 2_000
_SIGNS: dict[type[ast.unaryop], int] = {ast.UAdd: 1, ast.USub: -1}
_OPERATIONS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    # In floating point a tower of powers overflows at once; in integers it would never finish.
    ast.Pow: math.pow,
}


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=sign, operand=operand):
            return _SIGNS[type(sign)] * _value(operand)
        case ast.BinOp(left=left, op=operation, right=right):
            return _OPERATIONS[type(operation)](_value(left), _value(right))
    raise SyntaxError


def evaluate(expression: str) -> float:
    if not re.fullmatch(r"[0-9+\-*/(). ]*", expression):
        raise RefusedError("the expression may hold only digits, spaces and + - * / ( ) .")
    if len(expression) > _MAX_CHARACTERS:
        raise RefusedError(f"the expression is longer than {_MAX_CHARACTERS} characters")
    try:
        value = float(_value(ast.parse(expression.strip(), mode="eval").body))
    except ZeroDivisionError as error:
        raise RefusedError("division by zero") from error
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise RefusedError("the expression is malformed or nested too deeply") from error
    except (OverflowError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise RefusedError("the result is too large or not a real number")
    return value
