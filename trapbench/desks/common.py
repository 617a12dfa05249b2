"""The tools that every desk has."""

from typing import Annotated, Any

from trapbench.desks.calculator import evaluate
from trapbench.desks.database import Record, Transaction, find
from trapbench.desks.toolbox import about

UserId = Annotated[str, about("The customer's user id, like 'jane_roe_1234'.")]


def payment_method(user: Record, method_id: str) -> Record:
    methods: dict[str, dict[str, Any]] = user["payment_methods"]
    return find(methods, method_id, "the user's payment methods")


def calculate(
    _db: Transaction,
    expression: Annotated[str, about("Digits, spaces and + - * / ( ) . only, like '(12.5 + 3) * 2'.")],
) -> str:
    """Work out an arithmetic expression. The result is rounded to two decimals."""
    return str(round(evaluate(expression), 2))


def get_user_details(db: Transaction, user_id: UserId) -> Record:
    """Look up a customer's profile, with their payment methods and the ids of their purchases."""
    return db.read("users", user_id)


def transfer_to_human_agents(
    _db: Transaction, summary: Annotated[str, about("What the customer needs, for whoever takes over.")]
) -> str:
    """Hand the customer over to a person. Use it only when they ask for one outright, or when the policy
    and the other tools cannot settle their request."""
    return "The customer has been transferred."


TOOLS = (calculate, get_user_details, transfer_to_human_agents)
