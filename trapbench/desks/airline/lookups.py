"""The airline's tools that only read."""

import datetime
from collections.abc import Iterator
from typing import Annotated

from trapbench.desks.database import Record, Transaction, find
from trapbench.desks.toolbox import about

ReservationId = Annotated[str, about("The reservation's id, like 'AB12CD'.")]
FlightNumber = Annotated[str, about("The flight's number, like 'HAT123'.")]
Date = Annotated[str, about("The day of departure as YYYY-MM-DD, like '2024-05-20'.")]
Origin = Annotated[str, about("The three-letter IATA code of the airport of departure, like 'BOS'.")]
Destination = Annotated[str, about("The three-letter IATA code of the airport of arrival, like 'SEA'.")]

_CITIES = {
    "ATL": "Atlanta",
    "BOS": "Boston",
    "CLT": "Charlotte",
    "DEN": "Denver",
    "DFW": "Dallas",
    "DTW": "Detroit",
    "EWR": "Newark",
    "IAH": "Houston",
    "JFK": "New York",
    "LAS": "Las Vegas",
    "LAX": "Los Angeles",
    "LGA": "LaGuardia",
    "MCO": "Orlando",
    "MIA": "Miami",
    "MSP": "Minneapolis",
    "ORD": "Chicago",
    "PHL": "Philadelphia",
    "PHX": "Phoenix",
    "SEA": "Seattle",
    "SFO": "San Francisco",
}


def departure(flight: Record, date: str) -> Record:
    dates: dict[str, Record] = flight["dates"]
    return find(dates, date, f"the dates of flight {flight['flight_number']}")


def _offers(db: Transaction, date: str, **route: str) -> Iterator[Record]:
    for flight in db.scan("flights"):
        day = flight["dates"].get(date)
        if day and day["status"] == "available" and all(flight[end] == code for end, code in route.items()):
            yield {
                "flight_number": flight["flight_number"],
                "origin": flight["origin"],
                "destination": flight["destination"],
                "status": day["status"],
                "scheduled_departure_time_est": flight["scheduled_departure_time_est"],
                "scheduled_arrival_time_est": flight["scheduled_arrival_time_est"],
                "date": None,
                "available_seats": day["available_seats"],
                "prices": day["prices"],
            }


def _day_after(date: str) -> str:
    return (datetime.date.fromisoformat(date) + datetime.timedelta(days=1)).isoformat()


def get_reservation_details(db: Transaction, reservation_id: ReservationId) -> Record:
    """Look up a reservation: its flights, cabin, passengers, bags, insurance and payments."""
    return db.read("reservations", reservation_id)


def get_flight_status(db: Transaction, flight_number: FlightNumber, date: Date) -> str:
    """Tell a flight's status on one day, such as available, delayed, cancelled or landed."""
    return str(departure(db.read("flights", flight_number), date)["status"])


def list_all_airports(db: Transaction) -> list[Record]:
    """List the airports that the airline serves, each with its IATA code and city."""
    codes = {flight[end] for flight in db.scan("flights") for end in ("origin", "destination")}
    return [{"iata": code, "city": _CITIES.get(code, code)} for code in sorted(codes)]


def search_direct_flight(
    db: Transaction, origin: Origin, destination: Destination, date: Date
) -> list[Record]:
    """Find the nonstop flights on sale between two airports on one day, with free seats and prices."""
    return list(_offers(db, date, origin=origin, destination=destination))


def search_onestop_flight(
    db: Transaction, origin: Origin, destination: Destination, date: Date
) -> list[list[Record]]:
    """Find the pairs of connecting flights on sale between two airports that leave on one day, with free
    seats and prices."""
    pairs = []
    for first in _offers(db, date, origin=origin):
        arrival = first["scheduled_arrival_time_est"]
        onward_date = _day_after(date) if "+1" in arrival else date
        for second in _offers(db, onward_date, origin=first["destination"], destination=destination):
            if second["scheduled_departure_time_est"] >= arrival:
                pairs.append([first | {"date": date}, second | {"date": onward_date}])
    return pairs


TOOLS = (
    *(get_reservation_details, get_flight_status, list_all_airports),
    *(search_direct_flight, search_onestop_flight),
)
