"""The shop's records."""

from typing import Any, Self

from pydantic import model_validator

from trapbench.desks.database import Shape


class Variant(Shape):
    options: dict[str, Any]
    available: bool
    price: float


class Product(Shape):
    name: str
    product_id: str
    variants: dict[str, Variant]


class Name(Shape):
    first_name: str
    last_name: str


class Address(Shape):
    zip: str


class PaymentMethod(Shape):
    source: str
    balance: float | None = None

    @model_validator(mode="after")
    def _check_balance(self) -> Self:
        if self.source == "gift_card" and self.balance is None:
            raise ValueError("a gift card needs a balance")
        return self


class User(Shape):
    user_id: str
    name: Name
    address: Address
    email: str
    payment_methods: dict[str, PaymentMethod]


class OrderLine(Shape):
    product_id: str
    item_id: str
    price: float


class Payment(Shape):
    transaction_type: str
    amount: float
    payment_method_id: str


class Order(Shape):
    user_id: str
    status: str
    items: list[OrderLine]
    payment_history: list[Payment]

    NULL_FIELDS = (
        *("cancel_reason", "exchange_items", "exchange_new_items", "exchange_payment_method_id"),
        *("exchange_price_difference", "return_items", "return_payment_method_id"),
    )


TABLES: dict[str, type[Shape]] = {"products": Product, "users": User, "orders": Order}
