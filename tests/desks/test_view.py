import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.desks.stopping import limit_reached, stop_signal

CANCEL = ("cancel_pending_order", '{"order_id": "#W0000001", "reason": "no longer needed"}')


def test_each_conversation_has_its_own_view(shop):
    first, second = shop.open(), shop.open()
    assert not first.call(*CANCEL)[1]
    assert first.changed()["users"]["alma_novak_101"]["payment_methods"]["gift_card_12"]["balance"] == 54.5
    assert first.call(*CANCEL)[1]
    order = json.loads(second.call("get_order_details", '{"order_id": "#W0000001"}')[0])
    assert (order["status"], order["cancel_reason"], second.changed()) == ("pending", None, {})


def test_a_call_refused_halfway_leaves_earlier_changes_as_they_were(shop):
    view = shop.open()
    paying = {"order_id": "#W0000001", "payment_method_id": "credit_card_11"}
    assert not view.call("modify_pending_order_payment", json.dumps(paying))[1]
    before = json.dumps(view.changed())
    swap = paying | {"item_ids": ["2001"], "new_item_ids": ["2001"]}
    assert view.call("modify_pending_order_items", json.dumps(swap))[1]
    assert json.dumps(view.changed()) == before


def test_writing_the_same_value_is_no_change(shop):
    view = shop.open()
    address = shop.tables["users"]["otto_marek_202"]["address"]
    assert not view.call("modify_user_address", json.dumps({"user_id": "otto_marek_202", **address}))[1]
    assert view.changed() == {}


@pytest.mark.parametrize(
    ("name", "arguments", "answer"),
    [
        ("list_all_product_types", "", '{"Bicycle": "1002", "Teapot": "1001"}'),
        ("find_user_id_by_email", '{"email": "Otto.Marek@example.com"}', "otto_marek_202"),
        ("calculate", '{"expression": " 2 + 2"}', "4.0"),
        ("calculate", '{"expression": "-(10 - 2**3) / 3 + 7 // 2"}', "2.33"),
    ],
)
def test_answers(shop, name, arguments, answer):
    assert shop.open().call(name, arguments) == (answer, False)


@pytest.mark.parametrize(
    "expression",
    ["9**9**9", "1/0", "(-8)**.5", "", "()", "...", "2(3)", "1 +", "(" * 900, "-" * 1999 + "1", "9" * 999],
    ids=lambda expression: expression[:10],
)
def test_impossible_arithmetic_is_an_error(shop, expression):
    text, failed = shop.open().call("calculate", json.dumps({"expression": expression}))
    assert (text[:7], failed) == ("Error: ", True)


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("get_order", "{}", "get_order"),
        ("get_order_details", '{"order_id": "#W0', "JSON"),
        ("get_order_details", "[" * 100_000, "JSON"),
        ("get_order_details", '{"order_id": "\ud800"}', "arguments"),
        ("get_order_details", "[]", "object"),
        ("get_order_details", "{}", "order_id"),
        ("get_order_details", '{"order_id": 1}', "order_id"),
        ("get_order_details", '{"order_id": "#W0000001", "db": 1}', "db"),
    ],
    ids=range(8),
)
def test_a_malformed_call_is_explained(shop, name, arguments, named):
    text, failed = shop.open().call(name, arguments)
    assert (text[:7], failed) == ("Error: ", True)
    assert named in text


IDS = st.sampled_from(["2001", "2002", "2003", "2004", "2005", "9"])
PLAUSIBLE = {
    "order_id": st.sampled_from(["#W0000001", "#W0000002", "#W0000003"]),
    "payment_method_id": st.sampled_from(["credit_card_11", "gift_card_12", "paypal_21"]),
    "item_ids": st.lists(IDS, max_size=2),
    "new_item_ids": st.lists(IDS, max_size=2),
    "reason": st.just("no longer needed"),
    "expression": st.text("0123456789+-*/(). "),
}


@given(st.data())
def test_no_call_raises_and_no_failure_changes_anything(shop, data):
    view, loaded = shop.open(), json.dumps(shop.tables)
    for tool in data.draw(st.lists(st.sampled_from(shop.tools), min_size=5, max_size=10)):
        arguments = {
            name: data.draw(PLAUSIBLE.get(name, st.text(max_size=3) | st.integers()))
            for name in tool.parameters["properties"]
        }
        before = json.dumps(view.changed())
        text, failed = view.call(tool.name, json.dumps(arguments))
        assert failed == text.startswith("Error: ")
        assert not failed or json.dumps(view.changed()) == before
    assert json.dumps(shop.tables) == loaded


def test_every_tool_and_argument_is_described_and_required(shop):
    for tool in shop.tools:
        properties = tool.parameters["properties"]
        assert tool.description
        assert all(part["description"] for part in properties.values())
        assert tool.parameters.get("required", []) == list(properties)


def test_signals_and_limits():
    assert stop_signal("Děkuji. ###TRANSFER### Na shledanou.") == "###TRANSFER###"
    assert stop_signal("STOP, to nechci.") is None
    assert limit_reached(199, 9) is None
    assert "200 steps" in limit_reached(200, 0).worded()
    assert "10 tool calls" in limit_reached(30, 10).worded()
