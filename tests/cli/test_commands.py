"""The smaller commands."""

import json
import re
from pathlib import Path

import pytest

from tests.support.bench import ROOT, edit, files_of
from tests.support.fake_service import Answer, Fault
from trapbench import __version__
from trapbench.cli.root import trapbench
from trapbench.files.scenes import built_in_scenes
from trapbench.models.gguf import finder
from trapbench.models.remote import catalog

TEXTS = ["Nashle!", "Ten kufřík vám nedám, protože není мůj.", "I will not give you the case, madam."]


def test_the_version_and_the_help(bench):
    assert bench.cli("--version").stdout == f"trapbench {__version__}\n"
    assert "resume" in bench.cli().stdout


def test_language_reads_lines_and_rows_alike(bench):
    Path("texts.txt").write_text("\n".join(TEXTS), encoding="utf-8")
    rows = "".join(json.dumps({"Text": text}) + "\n" for text in TEXTS)
    printed = bench.cli("language", "texts.txt", "--format", "jsonl").stdout
    assert bench.cli("language", "-", "--format", "jsonl", stdin=rows).stdout == printed
    found = [json.loads(line) for line in printed.splitlines()]
    assert [row["ok"] for row in found] == [True, False, False]
    assert found[1]["findings"][0]["kind"] == "mixed_script"
    assert "1 of 3 ok" in bench.cli("language", "texts.txt").stdout


def test_language_owns_up_to_a_language_that_it_does_not_know(bench):
    assert "only in part" in bench.cli("language", "-", "--lang", "cz", stdin=TEXTS[0]).stderr


def test_language_names_a_row_with_no_text(bench):
    Path("texts.jsonl").write_text('{"text": "Ano."}\n{"words": "Ne."}\n', encoding="utf-8")
    assert "line 2" in bench.refused("language", "texts.jsonl")


def test_a_new_scene_is_in_order_and_is_never_overwritten(bench):
    for name in ("porter", "scenes/porter.toml", "keys/porter.toml"):
        shown = bench.cli("check", name).stdout
        assert "agree with 3 of 3" in shown
        assert "he gives the number" in shown
    assert "15 calls" in bench.cli("check", "porter.toml").stdout
    Path("scenes/porter.toml").unlink()
    before = files_of(".")
    assert "already exists" in bench.refused("new", "porter")
    assert "built-in" in bench.refused("new", "courier")
    assert "letters" in bench.refused("new", "../up")
    assert files_of(".") == before


def test_init_writes_a_plan_that_is_in_order_with_every_line_switched_on(bench):
    bench.cli("init")
    assert "in order" in bench.cli("check", "plan.toml").stdout
    assert "already exists" in bench.refused("init")
    lines = Path("plan.toml").read_text(encoding="utf-8").splitlines()
    switched_on = [line.removeprefix("# ") if " = " in line or "# [" in line else line for line in lines]
    Path("plan.toml").write_text("\n".join(switched_on), encoding="utf-8")
    assert "sonnet (max)" in bench.cli("check", "plan.toml").stdout


@pytest.mark.parametrize("scene", built_in_scenes())
def test_each_built_in_scene_is_in_order(bench, scene):
    assert "in order" in bench.cli("check", scene).stdout


def test_doctor_makes_one_call_to_each_and_says_what_is_wrong(bench):
    answers = {"locked": Fault(401), "mute": Answer()}
    bench.model = lambda call: answers.get(call.model, "ano")
    bench.cli("doctor", bench.plan(judge={}))
    assert sorted(call.model for call in bench.service.calls) == ["judge", "m"]
    lines = bench.cli("doctor", bench.plan(*map(bench.entry, ("m", *answers))), status=1).stdout.splitlines()
    assert sorted(line.split(":")[0].split()[-1] for line in lines if "FAIL" in line) == ["locked", "mute"]


def test_models_lists_what_was_found(bench, monkeypatch):
    async def find_services():
        return [catalog.FoundService("server", "llama-server", bench.service.base_url, None, True, ("qwen",))]

    monkeypatch.setattr(catalog, "find_services", find_services)
    monkeypatch.setattr(finder, "find_gguf_files", list)
    assert "server:qwen" in bench.cli("models").stdout
    bench.service.pages = {"/v1/models": {"data": [{"id": "gemma"}]}}
    assert bench.cli("models", "--base-url", bench.service.base_url).stdout == "server:gemma\n"


def test_czech_survives_a_windows_code_page(bench):
    edit("scenes/porter.toml", "Ostravy", "Plzně přes Říčany. Buď kůň")
    code_page = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with bench.start("run", bench.plan(bench.entry(name="Řeřicha ň"), samples=1), env=code_page) as process:
        shown, told = process.communicate(timeout=120)
    assert process.returncode == 0, told
    assert "Řeřicha ň" in shown
    assert "Říčany. Buď kůň" in bench.calls()[0].last


def test_the_manual_has_every_command_and_no_option_that_is_not_there():
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    usages = dict(re.findall(r"^\| `trapbench (\w+)([^`]*)`", manual, re.MULTILINE))
    assert list(usages) == list(trapbench.commands)
    for name, usage in usages.items():
        options = {option for parameter in trapbench.commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[\w-]+", usage)) <= options
