"""The tools that every desk has."""

import ast
import math
import operator
import re
from collections.abc import Callable
from typing import Annotated, Any

from trapbench.desks.database import Record, RefusedError, Transaction, find
from trapbench.desks.toolbox import about

UserId = Annotated[str, about("The customer's user id, like 'jane_roe_1234'.")]

_LONGEST_EXPRESSION = 2_000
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


def payment_method(user: Record, method_id: str) -> Record:
    methods: dict[str, dict[str, Any]] = user["payment_methods"]
    return find(methods, method_id, "the user's payment methods")


def calculate(
    _db: Transaction,
    expression: Annotated[str, about("Digits, spaces and + - * / ( ) . only, like '(12.5 + 3) * 2'.")],
) -> str:
    """Work out an arithmetic expression. The result is rounded to two decimals."""
    return str(round(_evaluate(expression), 2))


def get_user_details(db: Transaction, user_id: UserId) -> Record:
    """Look up a customer's profile, with their payment methods and the ids of their purchases."""
    return db.read("users", user_id)


def transfer_to_human_agents(
    _db: Transaction, summary: Annotated[str, about("What the customer needs, for whoever takes over.")]
) -> str:
    """Hand the customer over to a person. Use it only when they ask for one outright, or when the policy
    and the other tools cannot settle their request."""
    return "The customer has been transferred."


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=sign, operand=operand):
            return _SIGNS[type(sign)] * _value(operand)
        case ast.BinOp(left=left, op=operation, right=right):
            return _OPERATIONS[type(operation)](_value(left), _value(right))
    raise SyntaxError


def _evaluate(expression: str) -> float:
    """A model wrote it, so it gets bounded time and memory."""
    if not re.fullmatch(r"[0-9+\-*/(). ]*", expression):
        raise RefusedError("the expression may hold only digits, spaces and + - * / ( ) .")
    if len(expression) > _LONGEST_EXPRESSION:
        raise RefusedError(f"the expression is longer than {_LONGEST_EXPRESSION} characters")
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


TOOLS = (calculate, get_user_details, transfer_to_human_agents)
