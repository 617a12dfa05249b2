import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.desks.reward import compute_reward, mentions


def solved(desk, task):
    view = desk.open()
    for action in task.evaluation_criteria.actions:
        assert not view.call(action.name, json.dumps(action.arguments))[1]
    return view


def test_the_reference_actions_solve_each_task(shop):
    for task in shop.tasks.values():
        reward = compute_reward(shop, task, solved(shop, task), ["Doplatek je 13,46 $.", "Vrátíme 1 628 $."])
        assert (all(reward.parts.values()), reward.missed, reward.differences) == (True, (), ())


def test_only_what_the_basis_names_counts(shop):
    assert [len(task.assertions) for task in shop.tasks.values()] == [0, 0, 0, 1]
    assert compute_reward(shop, shop.tasks["3"], shop.open(), []).parts == {"DB": True}


def test_a_missed_string_is_named(shop):
    task = shop.tasks["2"]
    reward = compute_reward(shop, task, solved(shop, task), ["Vrátíme 1", "628 dolarů."])
    assert (all(reward.parts.values()), reward.missed) == (False, ("1628",))
    assert reward.parts == {"DB": True, "COMMUNICATE": False}


def test_differences_show_both_what_is_wrong_and_what_is_extra(shop):
    view = solved(shop, shop.tasks["2"])
    view.call("cancel_pending_order", '{"order_id": "#W0000001", "reason": "no longer needed"}')
    reward = compute_reward(shop, shop.tasks["0"], view, [])
    assert not all(reward.parts.values())
    assert json.loads(json.dumps(reward.differences)) == [
        ["orders.#W0000001.cancel_reason", "ordered by mistake", "no longer needed"],
        ["orders.#W0000003.status", "delivered", "return requested"],
        ["orders.#W0000003.return_items", None, ["2004"]],
        ["orders.#W0000003.return_payment_method_id", None, "paypal_21"],
    ]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *((f"Celkem 1{space}628 dolarů.", "1628") for space in " \u00a0\u202f\u2009\u2007.,"),
        ("**1 628,00 USD**", "1628"),
        ("za 3 lety 1 628,- Kč", "1628"),
        ("327, 1 000 a 1 786", "1000"),
        ("let HAT170 1 628 $", "1628"),
        ("Doplatíte 13,46.", "13.46"),
        ("8 276,23 $", "8276.23"),
        ("8.276,23 $", "8276.23"),
        ("8 276.23 $", "8276.23"),
        ("481,5 $", "481.50"),
        ("180,10 $", "180.1"),
        ("je to $1 628", "$1628"),
        ("MasterCard", "mastercard"),
    ],
)
def test_a_number_counts_however_czech_writes_it(text, wanted):
    assert mentions(text, wanted)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        *((text, "1628") for text in ("21 628", "16 28", "1 6280", "1\n628", "1 628 000", "1 629", "")),
        *((text, "13.46") for text in ("113,46", "13,461", "13, 46", "1346")),
        ("$481.5", "481.50"),
    ],
)
def test_another_number_does_not_count(text, wanted):
    assert not mentions(text, wanted)


@given(st.text("0123456789,. aB", min_size=1), st.data())
def test_whatever_passes_in_the_original_passes(text, data):
    stripped = text.replace(",", "")
    start = data.draw(st.integers(0, len(stripped)))
    assert mentions(text, stripped[start : start + data.draw(st.integers(1, 6))].upper())
