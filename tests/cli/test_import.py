import json
from pathlib import Path

from tests.support.bench import conversation, files_of
from trapbench.files.scenes import find_scene, read_keyed_scene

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
