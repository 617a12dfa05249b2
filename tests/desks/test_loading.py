import json
import shutil
import tomllib

import pytest

from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.core.scene import Scene
from trapbench.desks.loading import DOMAINS, load_desk
from trapbench.desks.stopping import STOP_SIGNALS

GONE = object()


@pytest.fixture
def folder(shop_folder, tmp_path):
    return shutil.copytree(shop_folder, tmp_path / "retail")


def edit(path, steps, value):
    content = holder = json.loads(path.read_text(encoding="utf-8"))
    for step in steps[:-1]:
        holder = holder[step]
    if value is GONE:
        del holder[steps[-1]]
    else:
        holder[steps[-1]] = value
    path.write_text(json.dumps(content), encoding="utf-8")


def test_the_scenario_labels_what_it_has_and_hides_the_solution(shop):
    assert "What you do not know:\n  You do not remember your e-mail." in shop.tasks["2"].scenario
    assert "1628" not in shop.tasks["2"].scenario
    assert "What you do not know" not in shop.tasks["0"].scenario


def test_the_digest_follows_the_content_alone(shop, folder):
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_desk("retail", folder).digest == shop.digest
    (folder / "policy.md").write_text("Anything goes.", encoding="utf-8")
    assert load_desk("retail", folder).digest != shop.digest


@pytest.mark.parametrize(
    ("name", "steps", "value", "message"),
    [
        ("db.json", ["orders"], [], "orders: this table"),
        ("db.json", ["orders", "#W0000001"], 1, "orders.#W0000001: this has to be an object"),
        ("db.json", ["orders", "#W0000001", "items", 0, "price"], "9", r"items\[0\].price: .*number"),
        ("db.json", ["users", "alma_novak_101", "email"], GONE, "email: this field is missing"),
        ("db.json", ["users", "alma_novak_101", "payment_methods", "gift_card_12", "balance"], GONE, "gift"),
        ("tasks.json", [1, "id"], 0, '"0" stands twice'),
        ("tasks.json", [0, "user_scenario", "instructions", "domain"], "airline", "this is airline data"),
        ("tasks.json", [0, "evaluation_criteria", "reward_basis"], ["ACTION"], "reward_basis"),
        ("tasks.json", [0, "evaluation_criteria", "actions", 0, "name"], "calculat", 'mean "calculate"'),
        ("tasks.json", [0, "initial_state"], {"message_history": [{}]}, "untouched database"),
    ],
)
def test_malformed_data_is_named(folder, name, steps, value, message):
    edit(folder / name, steps, value)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        load_desk("retail", folder)


@pytest.mark.parametrize("name", ["db.json", "tasks.json", "policy.md"])
def test_an_empty_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes(b"")
    with pytest.raises(InputError, match=name):
        load_desk("retail", folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"lacks {name}"):
        load_desk("retail", folder)


@pytest.mark.parametrize(
    ("domain", "place", "message"),
    [
        ("airline", "retail", "this is retail data"),
        ("retial", "retail", 'did you mean "retail"'),
        ("retail", "", "did you mean .*retail"),
        ("retail", "nowhere", "no such folder"),
    ],
)
def test_the_wrong_folder_or_domain_is_named(folder, domain, place, message):
    with pytest.raises(InputError, match=message):
        load_desk(domain, folder.parent / place)


@pytest.mark.parametrize("domain", DOMAINS)
def test_each_desk_has_a_scene_in_both_languages(domain):
    text = (bundled_folder() / "scenes" / f"tau-{domain}.toml").read_text(encoding="utf-8")
    script = Scene.model_validate(tomllib.loads(text)).desk
    assert script.domain == domain
    assert {*script.greeting} == {*script.agent_language} == {*script.customer_language} == {"cs", "en"}
    assert all(signal in script.customer_prompt for signal in STOP_SIGNALS)
