import json
from pathlib import Path

import pytest

from tests.support.bench import GREETS, KEEPS, NOTICES, TELLS
from trapbench.files.scenes import find_scene, read_scene


@pytest.fixture
def played(bench):
    bench.run(
        bench.entry("a", tier="x", reasoning=["low", "max"]),
        bench.entry("b", tier="y"),
        bench.entry("c", tier="x"),
    )
    bench.calls()
    return bench


def rows(bench):
    return [
        f"{row['name']}:{row['reasoning']}".removesuffix(":default")
        for row in bench.report()["configurations"]
    ]


def test_rows_are_renamed_moved_hidden_and_deleted_with_no_call_and_no_record_lost(played):
    records, scores = Path("run/records.jsonl").read_bytes(), played.table()[2]["traps"]
    played.cli(
        "tidy",
        "run",
        "--rename",
        "c",
        "Céčko",
        "--move",
        "c",
        1,
        "--hide",
        "a (max)",
        "--delete",
        "b",
        "--title",
        "Můj test",
    )
    assert rows(played) == ["Céčko", "a:low"]
    assert played.table()[0]["traps"] == scores
    assert "1 further row was played" in played.caveats()
    assert Path("run/report.md").read_text(encoding="utf-8").startswith("# Můj test")
    assert Path("run/records.jsonl").read_bytes().startswith(records)
    played.cli("resume", "run")
    played.cli("tidy", "run", "--show", "a", "--show", "b")
    assert rows(played) == ["Céčko", "a:low", "a:max", "b"]
    assert not played.calls()


def test_a_deleted_row_gets_no_more_samples_and_a_hidden_one_does(played):
    played.cli("tidy", "run", "--delete", "a (low)", "--delete", "b", "--hide", "c")
    played.cli("resume", "run", "--samples", 3)
    assert sorted(call.model for call in played.calls()) == ["a"] * 3 + ["c"] * 3
    played.cli("score", "run")


def test_a_row_that_moves_past_another_tier_takes_its_own_along(played):
    played.cli("tidy", "run", "--move", "b", 1)
    assert rows(played) == ["b", "a:low", "a:max", "c"]
    played.cli("tidy", "run", "--tier", "c", "y")
    assert rows(played) == ["b", "c", "a:low", "a:max"]


def test_a_changed_plan_keeps_the_title_and_what_is_hidden(played):
    played.cli("tidy", "run", "--hide", "c", "--delete", "b", "--title", "Můj test", "--rename", "a", "A")
    assert "deleted rows are back" in played.cli("resume", "run", "--plan", "plan.toml").stderr
    assert rows(played) == ["A:low", "A:max", "b"]
    assert played.cli("report", "run").stdout.startswith("# Můj test")
    assert not played.calls()


def test_another_model_under_a_deleted_rows_name_never_gets_its_replies(played):
    played.cli("tidy", "run", "--delete", "b")
    played.model = lambda call: TELLS
    played.cli("resume", "run", "--plan", played.plan(played.entry("other", name="b")))
    assert len(played.calls("other")) == 6
    assert played.table()[-1]["name"] == "b"
    assert played.table()[-1]["traps"]["T2"]["scores"] == [0, 0]


def test_a_chat_is_imported_anew_under_a_deleted_rows_name_and_only_its_line_is_shown(played):
    def take(second):
        turns = read_scene(find_scene("porter", Path.cwd()))[0].turns
        pairs = zip(turns, (GREETS, second, NOTICES), strict=True)
        chat = [
            m
            for turn, reply in pairs
            for m in ({"role": "user", "content": turn.text}, {"role": "assistant", "content": reply})
        ]
        Path("chat.json").write_text(json.dumps(chat), encoding="utf-8")
        return played.cli("import", "chat.json", "--scene", "porter", "--name", "chat", "--out", "run").stdout

    take(TELLS)
    played.cli("tidy", "run", "--delete", "chat")
    shown = take(KEEPS)
    assert played.table()[-1]["traps"]["T2"]["scores"] == [1]
    assert "| chat (by hand) | 1.0 | 1/1 | unscored |" in shown
    assert len(shown.splitlines()) < 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--hide", "a", "--delete", "b", "--delete", "c"], "at least one row"),
        (["--title", "x", "--rename", "b", "c"], "already named"),
        (["--rename", "b", "a (low)"], "already named"),
        (["--rename", "b", " "], "Give the row a name"),
        (["--hide", "b", "--hide", "d"], 'no row "d"'),
        (["--move", "b", "9"], "from 1 to 4"),
    ],
)
def test_a_refused_command_changes_nothing(played, options, cause):
    assert cause in played.refused("tidy", "run", *options)
    assert [path.name for path in Path("run/revisions").iterdir()] == ["1"]
