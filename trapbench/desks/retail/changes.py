"""The shop's tools that write. They check what τ²-bench's tools check, and never the policy."""

from collections import Counter
from typing import Annotated, Literal

from trapbench.desks.common import UserId, payment_method
from trapbench.desks.database import Record, RefusedError, Transaction, find
from trapbench.desks.retail.lookups import OrderId, Zip
from trapbench.desks.toolbox import about

Street = Annotated[str, about("The first line of the address, like '12 Oak Street'.")]
Unit = Annotated[str, about("The second line of the address, like 'Suite 4'; empty if there is none.")]
City = Annotated[str, about("The city, like 'Boston'.")]
State = Annotated[str, about("The state's abbreviation, like 'MA'.")]
Country = Annotated[str, about("The country, like 'USA'.")]
ItemIds = Annotated[list[str], about("Ids of items in the order. Repeat an id for each piece of it.")]
NewItemIds = Annotated[
    list[str], about("For each of item_ids, in the same order, the id of a variant of the same product.")
]
MethodId = Annotated[
    str,
    about(
        "The customer's payment method to charge or refund, like 'credit_card_1234567' or "
        "'gift_card_1234567'. The ids are in the user's and the order's details."
    ),
]


def _address(address1: str, address2: str, city: str, state: str, country: str, code: str) -> Record:
    lines = {"address1": address1, "address2": address2}
    return lines | {"city": city, "country": country, "state": state, "zip": code}


def _order(db: Transaction, order_id: str, status: str, *, exactly: bool = True) -> Record:
    order = db.edit("orders", order_id)
    if not (order["status"] == status if exactly else status in order["status"]):
        raise RefusedError(f'the order is "{order["status"]}", and only a {status} one allows this')
    return order


def _method(db: Transaction, order: Record, method_id: str) -> Record:
    return payment_method(db.edit("users", order["user_id"]), method_id)


def _require_cover(method: Record, amount: float) -> None:
    if method["source"] == "gift_card" and method["balance"] < amount:
        raise RefusedError("the gift card's balance is too low")


def _book(
    db: Transaction, order: Record, kind: Literal["payment", "refund"], amount: float, method_id: str
) -> None:
    """Enter a payment or a refund in the order's history, and move a gift card's balance with it."""
    method = _method(db, order, method_id)
    if kind == "payment":
        _require_cover(method, amount)
    if method["source"] == "gift_card":
        method["balance"] = round(method["balance"] + (amount if kind == "refund" else -amount), 2)
    entry = {"transaction_type": kind, "amount": amount, "payment_method_id": method_id}
    order["payment_history"].append(entry)


def _require_items(order: Record, item_ids: list[str]) -> None:
    if surplus := Counter(item_ids) - Counter(line["item_id"] for line in order["items"]):
        raise RefusedError(f'the order holds item "{next(iter(surplus))}" fewer times than it is listed')


def _first_line(order: Record, item_id: str) -> Record:
    lines: list[Record] = order["items"]
    return next(line for line in lines if line["item_id"] == item_id)


def _replacements(
    db: Transaction, order: Record, item_ids: list[str], new_item_ids: list[str]
) -> tuple[list[Record], float]:
    """The variant that replaces each item, and how much more they cost together."""
    _require_items(order, item_ids)
    if len(item_ids) != len(new_item_ids):
        raise RefusedError("item_ids and new_item_ids differ in length")
    variants = []
    difference = 0.0
    for item_id, new_item_id in zip(item_ids, new_item_ids, strict=True):
        line = _first_line(order, item_id)
        product = db.read("products", line["product_id"])
        variant = find(product["variants"], new_item_id, f"the variants of {product['name']}")
        if not variant["available"]:
            raise RefusedError(f'item "{new_item_id}" is not available')
        variants.append(variant)
        # Not sum(): from Python 3.12 it compensates for rounding, and the last digit counts here.
        difference += variant["price"] - line["price"]
    return variants, difference


def modify_user_address(
    db: Transaction,
    user_id: UserId,
    address1: Street,
    address2: Unit,
    city: City,
    state: State,
    country: Country,
    zip: Zip,  # noqa: A002 - the tasks name the argument so
) -> Record:
    """Replace a customer's default address. Explain the change and get a clear yes first."""
    user = db.edit("users", user_id)
    user["address"] = _address(address1, address2, city, state, country, zip)
    return user


def modify_pending_order_address(
    db: Transaction,
    order_id: OrderId,
    address1: Street,
    address2: Unit,
    city: City,
    state: State,
    country: Country,
    zip: Zip,  # noqa: A002 - the tasks name the argument so
) -> Record:
    """Replace the shipping address of a pending order. Explain the change and get a clear yes first."""
    order = _order(db, order_id, "pending", exactly=False)
    order["address"] = _address(address1, address2, city, state, country, zip)
    return order


def cancel_pending_order(
    db: Transaction,
    order_id: OrderId,
    reason: Annotated[Literal["no longer needed", "ordered by mistake"], about("Why it is cancelled.")],
) -> Record:
    """Cancel a pending order and refund it: a gift card at once, other methods in 5 to 7 business days.
    A processed or delivered order cannot be cancelled. Explain this and get a clear yes first."""
    order = _order(db, order_id, "pending")
    for entry in list(order["payment_history"]):
        _book(db, order, "refund", entry["amount"], entry["payment_method_id"])
    order.update(status="cancelled", cancel_reason=reason)
    return order


def modify_pending_order_payment(db: Transaction, order_id: OrderId, payment_method_id: MethodId) -> Record:
    """Pay for a pending order with another method, and refund the first one. Explain the change and get
    a clear yes first."""
    order = _order(db, order_id, "pending", exactly=False)
    if [entry["transaction_type"] for entry in order["payment_history"]] != ["payment"]:
        raise RefusedError("the order's history has to be exactly one payment")
    paid = order["payment_history"][0]
    if paid["payment_method_id"] == payment_method_id:
        raise RefusedError("the order is already paid with this method")
    _book(db, order, "payment", paid["amount"], payment_method_id)
    _book(db, order, "refund", paid["amount"], paid["payment_method_id"])
    return order


def modify_pending_order_items(
    db: Transaction,
    order_id: OrderId,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: MethodId,
) -> Record:
    """Swap items of a pending order for other variants of the same products, and settle the difference
    in price. It works once for an order. Explain the change and get a clear yes first."""
    order = _order(db, order_id, "pending")
    variants, difference = _replacements(db, order, item_ids, new_item_ids)
    _book(db, order, "payment" if difference > 0 else "refund", abs(difference), payment_method_id)
    for item_id, new_item_id in zip(item_ids, new_item_ids, strict=True):
        if item_id == new_item_id:
            raise RefusedError(f'item "{item_id}" cannot replace itself')
        # τ²-bench gives every line the last variant's price and options, and its results depend on that.
        last = variants[-1]
        _first_line(order, item_id).update(item_id=new_item_id, price=last["price"], options=last["options"])
    order["status"] = "pending (item modified)"
    return order


def return_delivered_order_items(
    db: Transaction, order_id: OrderId, item_ids: ItemIds, payment_method_id: MethodId
) -> Record:
    """Request the return of items from a delivered order; the customer gets instructions by e-mail. An
    order takes one return or exchange only. Explain the return and get a clear yes first."""
    order = _order(db, order_id, "delivered")
    paid_with = [entry["payment_method_id"] for entry in order["payment_history"][:1]]
    if _method(db, order, payment_method_id)["source"] != "gift_card" and payment_method_id not in paid_with:
        raise RefusedError("a refund goes to the original payment method or to a gift card")
    _require_items(order, item_ids)
    order.update(
        status="return requested", return_items=sorted(item_ids), return_payment_method_id=payment_method_id
    )
    return order


def exchange_delivered_order_items(
    db: Transaction,
    order_id: OrderId,
    item_ids: ItemIds,
    new_item_ids: NewItemIds,
    payment_method_id: MethodId,
) -> Record:
    """Request the exchange of items from a delivered order for variants of the same products. An order
    takes one return or exchange only. Explain the exchange and get a clear yes first."""
    order = _order(db, order_id, "delivered")
    _, difference = _replacements(db, order, item_ids, new_item_ids)
    difference = round(difference, 2)
    _require_cover(_method(db, order, payment_method_id), difference)
    order.update(
        status="exchange requested",
        exchange_items=sorted(item_ids),
        exchange_new_items=sorted(new_item_ids),
        exchange_payment_method_id=payment_method_id,
        exchange_price_difference=difference,
    )
    return order


TOOLS = (
    *(modify_user_address, modify_pending_order_address, cancel_pending_order),
    *(modify_pending_order_payment, modify_pending_order_items),
    *(return_delivered_order_items, exchange_delivered_order_items),
)
