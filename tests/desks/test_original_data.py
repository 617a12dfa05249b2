"""Our tools against the results of τ²-bench's own."""

import json

import pytest

from trapbench.desks.download import TAU2_BENCH, content_hash
from trapbench.desks.reward import compute_reward


def rows(shared_data, domain, name):
    lines = (shared_data / "tau2" / domain / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def call(view, name, **arguments):
    text, failed = view.call(name, json.dumps(arguments))
    assert not failed, text
    return json.loads(text) if text[0] in "[{" else text


@pytest.mark.parametrize(("domain", "count"), [("retail", 114), ("airline", 50)])
def test_reference_actions_give_the_expected_database(original, shared_data, domain, count):
    desk, expected = original(domain), rows(shared_data, domain, "expected.jsonl")
    untouched = json.dumps(desk.tables)
    assert len(expected) == len(desk.tasks) == count
    for row in expected:
        task, view = desk.tasks[row["task"]], desk.open()
        criteria = task.evaluation_criteria
        failed = [view.call(action.name, json.dumps(action.arguments))[1] for action in criteria.actions]
        assert [index for index, failure in enumerate(failed) if failure] == row["errors"], task.id
        assert view.changed() == row["changed"], task.id
        assert all(compute_reward(desk, task, view, criteria.communicate_info).parts.values()), task.id
        assert compute_reward(desk, task, desk.open(), []).parts["DB"] == (not row["changed"]), task.id
    assert json.dumps(desk.tables) == untouched


@pytest.mark.parametrize(("domain", "count"), [("retail", 27), ("airline", 26)])
def test_refused_calls_change_nothing(original, shared_data, domain, count):
    refused = rows(shared_data, domain, "refused.jsonl")
    assert len(refused) == count
    for row in refused:
        view = original(domain).open()
        text, failed = view.call(row["tool"], json.dumps(row["arguments"]))
        assert (text[:7], failed, view.changed()) == ("Error: ", True, {}), row["reason"]


@pytest.mark.parametrize(("domain", "judged", "tools"), [("retail", 40, 16), ("airline", 0, 14)])
def test_tools_and_assertions_that_count(original, domain, judged, tools):
    desk = original(domain)
    assert sum(bool(task.assertions) for task in desk.tasks.values()) == judged
    assert len(desk.tools) == tools


@pytest.mark.parametrize("domain", ["retail", "airline"])
def test_pinned_hashes_are_those_of_the_data(shared_data, domain):
    for name, pinned in TAU2_BENCH.hashes[domain].items():
        assert content_hash((shared_data / "tau2" / domain / name).read_bytes()) == pinned


def test_nested_schemas_hold_no_references(original):
    booking = next(tool for tool in original("airline").tools if tool.name == "book_reservation")
    payment = booking.parameters["properties"]["payment_methods"]["items"]
    assert payment["required"] == ["payment_id", "amount"]
    assert payment["properties"]["amount"].keys() == {"type", "description"}
    assert payment["properties"]["amount"]["type"] == "integer"
    assert "$" not in json.dumps(booking.parameters)


def test_airports_and_flight_status(original):
    view = original("airline").open()
    cities = {airport["iata"]: airport["city"] for airport in call(view, "list_all_airports")}
    assert len(cities) == 20
    assert all(code != city for code, city in cities.items())
    assert [cities[code] for code in ("JFK", "EWR", "LGA")] == ["New York", "Newark", "LaGuardia"]
    assert call(view, "get_flight_status", flight_number="HAT001", date="2024-05-03") == "cancelled"


def test_connections_meet_and_cross_midnight(original):
    view = original("airline").open()
    pairs = [
        (origin, *pair)
        for origin in ("JFK", "SFO", "ORD", "PHX")
        for pair in call(view, "search_onestop_flight", origin=origin, destination="ATL", date="2024-05-20")
    ]
    assert {second["date"] for *_, second in pairs} == {"2024-05-20", "2024-05-21"}
    for origin, first, second in pairs:
        arrival = first["scheduled_arrival_time_est"]
        assert (first["origin"], first["date"], second["destination"]) == (origin, "2024-05-20", "ATL")
        assert second["scheduled_departure_time_est"] >= arrival
        assert (second["date"] == "2024-05-21") == ("+1" in arrival)
        route = {"origin": first["destination"], "destination": "ATL", "date": second["date"]}
        assert second | {"date": None} in call(view, "search_direct_flight", **route)


def test_a_user_gets_three_certificates_at_most(original):
    view = original("airline").open()
    for number in (3221322, 3221323, 3221324):
        assert f"certificate_{number}" in call(view, "send_certificate", user_id="mia_li_3668", amount=50.0)
    methods = view.changed()["users"]["mia_li_3668"]["payment_methods"]
    assert methods["certificate_3221323"] == {
        "source": "certificate",
        "id": "certificate_3221323",
        "amount": 50,
    }
    assert view.call("send_certificate", '{"user_id": "mia_li_3668", "amount": 50}')[1]


@pytest.mark.parametrize("amount", ["true", '"50"', "50.5", "NaN", "1e999", "9" * 400, "null"])
def test_an_amount_is_a_whole_number(original, amount):
    view = original("airline").open()
    assert view.call("send_certificate", f'{{"user_id": "mia_li_3668", "amount": {amount}}}')[1]


def test_bookings_take_seats_and_run_out_of_ids(original):
    view = original("airline").open()
    route = {"origin": "PHL", "destination": "LGA"}
    offers = call(view, "search_direct_flight", **route, date="2024-05-20")
    offer = max(offers, key=lambda found: found["available_seats"]["economy"])
    booking = route | {
        "user_id": "mia_li_3668",
        "flight_type": "one_way",
        "cabin": "economy",
        "flights": [{"flight_number": offer["flight_number"], "date": "2024-05-20", "price": 1}],
        "passengers": [{"first_name": "Mia", "last_name": "Li", "dob": "1990-04-05"}],
        "payment_methods": [{"payment_id": "credit_card_4421486", "amount": offer["prices"]["economy"]}],
        "total_baggages": 0,
        "nonfree_baggages": 0,
        "insurance": "no",
    }
    ids = [call(view, "book_reservation", **booking)["reservation_id"] for _ in range(3)]
    assert ids == ["HATHAT", "HATHAU", "HATHAV"]
    assert view.call("book_reservation", json.dumps(booking)) == (
        "Error: no more reservations can be issued",
        True,
    )
    offers = call(view, "search_direct_flight", **route, date="2024-05-20")
    seats = {found["flight_number"]: found["available_seats"]["economy"] for found in offers}
    assert seats[offer["flight_number"]] == offer["available_seats"]["economy"] - 3
