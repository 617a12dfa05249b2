"""The airline's records."""

from datetime import date
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from trapbench.desks.database import Shape

PREPAID = ("gift_card", "certificate")


class ByCabin(Shape):
    basic_economy: int
    economy: int
    business: int


class Departure(Shape):
    status: str
    available_seats: ByCabin | None = None
    prices: ByCabin | None = None

    @model_validator(mode="after")
    def _check_offer(self) -> Self:
        if self.status == "available" and (self.available_seats is None or self.prices is None):
            raise ValueError("an available flight needs available_seats and prices")
        return self


class Flight(Shape):
    flight_number: str
    origin: str
    destination: str
    scheduled_departure_time_est: str
    scheduled_arrival_time_est: str
    dates: dict[Annotated[str, AfterValidator(date.fromisoformat)], Departure]


class PaymentMethod(Shape):
    source: str
    amount: float | None = None

    @model_validator(mode="after")
    def _check_amount(self) -> Self:
        if self.source in PREPAID and self.amount is None:
            raise ValueError("a gift card or a certificate needs an amount")
        return self


class User(Shape):
    payment_methods: dict[str, PaymentMethod]
    reservations: list[str]


class Leg(Shape):
    flight_number: str
    date: str
    price: int


class Payment(Shape):
    payment_id: str
    amount: int


class Reservation(Shape):
    user_id: str
    cabin: str
    flights: list[Leg]
    passengers: list[dict[str, Any]]
    payment_history: list[Payment]
    nonfree_baggages: int

    NULL_FIELDS = ("status",)


TABLES: dict[str, type[Shape]] = {"flights": Flight, "users": User, "reservations": Reservation}
