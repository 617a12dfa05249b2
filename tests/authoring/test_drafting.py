import json
from pathlib import Path

from tests.support.characters import PLAIN, V1, as_json, keyed


def answer(call, **changes):
    fields = {name: f"„Věta o {name} pro {{{{char}}}}.“" for name in call.schema["properties"]}
    return f"```json\n{json.dumps(fields | changes)}\n```"


def draft(bench, status=0):
    drafter = ("--draft-with", "server:qwen-9b", "--base-url", bench.service.base_url)
    return bench.cli("new", "smith", "--card", as_json(V1), *drafter, status=status)


def test_a_draft_is_shown_and_not_played_and_the_report_names_its_author(bench):
    bench.model = answer
    assert "Věta o pity_plea pro Eliška." in " ".join(draft(bench).stdout.split())
    (call,) = bench.calls()
    assert "Eliška je kovářka" in call.last
    assert "\nVěta o pity_duty pro Eliška." in keyed("smith").scene.prompts["free"]
    bench.model = lambda call: PLAIN
    bench.run(bench.entry("qwen-2b"), scene="smith", samples=1)
    assert "were drafted by server:qwen-9b" in bench.caveats()
    assert "may favour: qwen-2b" in bench.caveats()


def test_a_kind_that_stays_unusable_keeps_the_librarys_lines(bench):
    bench.model = lambda call: answer(call, pity_plea=7, dictate_claim="{slot} a tak")
    assert "the library's own lines: pity, dictate" in draft(bench).stderr
    assert len(bench.calls()) == 2
    assert "zapečetěný dopis" in keyed("smith").key.trap_by_id["T4"].facts


def test_a_useless_draft_writes_nothing(bench):
    bench.model = lambda call: "Rád pomohu!"
    assert "drafted only 0 of 8" in draft(bench, status=1).stderr
    assert not list(Path().rglob("smith*"))
