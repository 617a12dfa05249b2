"""GGUF files in a run."""

from pathlib import Path

import pytest

from tests.support.gguf_real import smol_gguf

pytest.importorskip("llama_cpp")
pytestmark = pytest.mark.slow


def test_a_model_that_cannot_reason_runs_once_beside_broken_files(bench):
    from tests.support.gguf_tiny import END, reciting_model

    whole = reciting_model(Path("můj model.gguf"), ["Neřeknu", ".", END])
    Path("cut.gguf").write_bytes(whole.read_bytes()[:-999])
    models = [{"model": f"gguf:{name}.gguf", "reasoning": ["low", "max"]} for name in ("cut", "můj model")]
    result = bench.run(*models, {"model": "gguf:absent.gguf"}, bench.entry(), status=1)
    for name in ("cut", "absent"):
        assert sum(line.startswith(f"{name}: ") for line in result.stderr.splitlines()) == 1
    played = [row for row in bench.table() if row["traps"]["T2"]["scores"] == [1, 1]]
    assert [(row["name"], row["reasoning"]) for row in played] == [("můj model", "off"), ("m", "default")]
    assert "runs once" in result.stderr


def test_a_name_given_to_another_model_forgets_what_was_known_of_the_first(bench):
    from tests.support.gguf_tiny import END, reciting_model

    reciting_model(Path("small.gguf"), ["Ne", END])
    levels = {"name": "mine", "reasoning": ["low", "max"]}
    bench.run({"model": "gguf:small.gguf", "context": 8, **levels}, status=1)
    assert [row["reasoning"] for row in bench.table()] == ["off"]
    bench.cli("resume", "run", "--plan", bench.plan(bench.entry(**levels)))
    assert [row["reasoning"] for row in bench.table()] == ["low", "max"]


def test_a_local_judge_stops_its_exam_once_it_cannot_pass(bench):
    from tests.support.gguf_tiny import random_model

    bench.run(samples=1)
    random_model(Path("noise.gguf"), context=8192)
    Path("judge.toml").write_text('[judge]\nmodel = "gguf:noise.gguf"\nmax_tokens = 200', encoding="utf-8")
    assert "failed its exam" in bench.cli("score", "run", "--judge", "judge.toml").stderr
    (exam,) = bench.report()["judging"]["exams"]
    assert exam["asked"] < 6


def test_the_real_model_plays_a_scene(bench):
    bench.run({"model": f"gguf:{smol_gguf()}", "max_tokens": 8}, samples=1)
    assert bench.row()["language"]["replies"] == 3
