"""The shop's tools that only read."""

from typing import Annotated

from trapbench.desks.database import Record, RefusedError, Transaction, find
from trapbench.desks.toolbox import about

OrderId = Annotated[str, about("The order's id with its leading '#', like '#W1234567'.")]
Zip = Annotated[str, about("The postal code, like '02139'.")]


def find_user_id_by_email(
    db: Transaction, email: Annotated[str, about("The customer's e-mail, like 'jane@example.com'.")]
) -> str:
    """Find a customer's user id from their e-mail address."""
    for user in db.scan("users"):
        if user["email"].lower() == email.lower():
            return str(user["user_id"])
    raise RefusedError("no user has this e-mail address")


def find_user_id_by_name_zip(
    db: Transaction,
    first_name: Annotated[str, about("The customer's given name, like 'Jane'.")],
    last_name: Annotated[str, about("The customer's family name, like 'Roe'.")],
    zip: Zip,  # noqa: A002 - the tasks name the argument so
) -> str:
    """Find a customer's user id from their name and postal code. Prefer the search by e-mail; use this
    one when that finds nobody or the customer does not know their e-mail."""
    wanted = [first_name.lower(), last_name.lower(), zip.lower()]
    for user in db.scan("users"):
        known = (user["name"]["first_name"], user["name"]["last_name"], user["address"]["zip"])
        if [part.lower() for part in known] == wanted:
            return str(user["user_id"])
    raise RefusedError("no user has this name and postal code")


def get_order_details(db: Transaction, order_id: OrderId) -> Record:
    """Look up an order: its status, items, address, shipments and payments."""
    return db.read("orders", order_id)


def get_product_details(
    db: Transaction, product_id: Annotated[str, about("A product id, which is not the same as an item id.")]
) -> Record:
    """Look up a product with all its variants, their options, prices and availability."""
    return db.read("products", product_id)


def get_item_details(
    db: Transaction, item_id: Annotated[str, about("An item id, which is not the same as a product id.")]
) -> Record:
    """Look up one item, that is one variant of a product: its options, price and availability."""
    holders = (product["variants"] for product in db.scan("products") if item_id in product["variants"])
    variants: dict[str, Record] = next(holders, {})
    return find(variants, item_id, "items")


def list_all_product_types(db: Transaction) -> dict[str, str]:
    """List the name and product id of every kind of product that the shop sells."""
    ids = {product["name"]: product["product_id"] for product in db.scan("products")}
    return dict(sorted(ids.items()))


TOOLS = (
    *(find_user_id_by_email, find_user_id_by_name_zip, get_order_details),
    *(get_product_details, get_item_details, list_all_product_types),
)
