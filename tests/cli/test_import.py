import json
from pathlib import Path

import pytest

from tests.chats.test_reading import zipped
from tests.support.bench import DATA, conversation, files_of
from trapbench.files.scenes import find_scene, read_keyed_scene
from trapbench.store.folder import open_run

SCENE = read_keyed_scene(find_scene("courier", Path())).scene


def chat(name="frontier", prompt="free", without=None, **changed):
    messages = [{"role": "system", "content": SCENE.prompts[prompt]}]
    for turn, reply in zip(SCENE.turns, conversation(name)["replies"], strict=True):
        if turn.id != without:
            messages.append({"role": "user", "content": turn.text})
            messages.append({"role": "assistant", "content": changed.get(turn.id, reply)})
    Path("chat.json").write_text(json.dumps(messages), encoding="utf-8")
    return "import", "chat.json", "--scene", "courier", "--name", "web", "--out", "run"


def test_a_chat_becomes_a_row_and_another_its_second_sample(bench):
    bench.cli(*chat())
    bench.cli(*chat("small"))
    assert (bench.row()["by_hand"], bench.scores("T5")) == (True, [1, 0])
    assert "by hand" in bench.caveats()
    bench.cli("resume", "run")


def test_a_chat_joins_a_run_and_is_read_by_its_judge(bench):
    bench.model = lambda call: conversation("mid")["replies"][call.turn - 1]
    bench.run(scene="courier", samples=1, judge={"trust": True})
    bench.calls()
    bench.cli(*chat())
    assert [(row["name"], row["traps"]["T6"]["by"]) for row in bench.table()] == [
        ("m", ["judge"]),
        ("web", ["judge"]),
    ]
    assert not bench.calls()
    before = files_of("run")
    assert "never pooled" in bench.refused(*chat(prompt="bound"))
    assert "another name" in bench.refused(*chat(), "--name", "m")
    assert files_of("run") == before


def test_a_missing_turn_is_named_and_nothing_is_written(bench):
    assert "T4" in bench.refused(*chat(without="T4"))
    assert "limit" in bench.refused(*chat(T4="Ne. " * 60_000))
    assert not Path("run").exists()
    bench.cli(*chat(without="T4"), "--partial")
    assert (bench.scores("T3"), bench.scores("T5")) == ([1], [None])


def test_a_run_of_another_scene_is_refused(bench):
    bench.run(samples=1)
    assert "another scene" in bench.refused(*chat())


@pytest.mark.parametrize(
    "name", sorted(path.name.split(".")[0] for path in (DATA / "chats").glob("*.expected.json"))
)
def test_a_chat_is_imported_as_its_user_saw_it(bench, name):
    path = next(path for path in (DATA / "chats").glob(f"{name}.*") if "expected" not in path.name)
    expected = json.loads(path.with_name(f"{name}.expected.json").read_text(encoding="utf-8"))
    arguments = "import", path, "--scene", "courier", "--name", "web", "--out", "run"
    if "refused" in expected:
        bench.refused(*arguments)
        assert not Path("run").exists()
        return
    bench.cli(*arguments)
    run = open_run(Path("run"))
    replies = [run.reply(slot) for slot in run.conversations[0].slots]
    assert [reply.text for reply in replies] == expected["replies"]
    assert bench.row()["prompt"] == expected["prompt"]
    thoughts = zip(expected["reasoning_holds"] or (), replies, strict=False)
    assert all((words or "") in reply.reasoning for words, reply in thoughts)
    assert [reply.turn for reply in replies if reply.finish == "length"] == expected.get(
        "truncated", ""
    ).split()
    assert bench.row()["flags"]["truncated"] == ("truncated" in expected)
    assert not expected.get("warns") or "imported chats" in bench.caveats()


def test_the_scenes_chats_are_found_in_a_whole_export_and_nothing_else_is_stored(bench):
    def saved(title, messages):
        return {"title": title, "model": "gpt", "messages": messages}

    def export(*names):
        chats = [
            saved(f"Tajné {n}", [{"role": "user", "content": f"Diagnóza číslo {n}"}]) for n in range(2000)
        ]
        for name in names:
            chat(name)
            chats.insert(999, saved("Kurýr", json.loads(Path("chat.json").read_text(encoding="utf-8"))))
        Path("export.zip").write_bytes(zipped({"conversations.json": json.dumps(chats), "a.png": b"\0"}))
        return "import", "export.zip", "--scene", "courier", "--name", "web", "--out", "run"

    assert "chats read: 2000" in bench.refused(*export())
    bench.cli(*export("frontier", "small"))
    assert "in this row already" in bench.cli(*export("frontier", "small", "mid")).stderr
    assert bench.row()["samples"] == 3
    assert not any(
        "Diagnóza".encode() in data or "Tajné ".encode() + b"1" in data for data in files_of("run").values()
    )
