"""More work for a run that exists: samples, models, resampled turns and the user's own lines."""

import asyncio
from pathlib import Path

import pytest

from tests.support.bench import KEEPS, TELLS, edit, files_of, porter
from tests.support.fake_service import Fault
from trapbench.core.errors import ModelUnavailableError
from trapbench.engine.bus import Bus
from trapbench.files.starters import write_scene_files
from trapbench.runs.take_over import TakeOver, scene_draft, starting_point
from trapbench.store.writer import RunWriter


def test_resuming_a_finished_run_asks_and_changes_nothing(bench):
    bench.run(judge={"proofread": False})
    before = files_of("run")
    bench.service.calls.clear()
    bench.cli("resume", "run")
    bench.cli("score", "run")
    assert not bench.service.calls
    assert files_of("run") == before


def test_more_samples_give_the_table_of_a_run_that_had_them_all(bench):
    bench.run(samples=3, out="whole")
    bench.run(samples=2)
    bench.calls()
    bench.cli("resume", "run", "--samples", 3)
    assert len(bench.calls()) == 3
    assert bench.table() == bench.table("whole")


def test_a_model_with_its_own_samples_keeps_them_and_says_so(bench):
    bench.run(bench.entry(samples=1))
    assert "their own entry" in bench.cli("resume", "run", "--samples", 3).stderr
    assert bench.row()["samples"] == 1


def test_a_changed_plan_adds_rows_and_keeps_the_old_ones(bench):
    bench.run()
    bench.calls()
    edit("keys/porter.toml", "Discretion", "Tact")
    result = bench.cli("resume", "run", "--plan", bench.plan(bench.entry("new")))
    assert {call.model for call in bench.calls()} == {"new"}
    assert [row["name"] for row in bench.table()] == ["m", "new"]
    assert "--key" in result.stderr


def test_a_mistyped_model_leaves_the_run_once_the_plan_is_mended(bench):
    bench.model = lambda call: Fault(404, "No such model") if call.model == "mistyped" else porter(call)
    bench.run(bench.entry("mistyped"), bench.entry(), status=1)
    bench.cli("resume", "run", "--plan", bench.plan(bench.entry("mended")))
    assert [row["name"] for row in bench.table()] == ["m", "mended"]


def test_a_plan_in_another_language_keeps_the_rows_of_the_first(bench):
    bench.model = lambda call: "Ne."
    bench.run(scene="courier", samples=1)
    bench.cli("resume", "run", "--plan", bench.plan(scene="courier", samples=1, languages="en"))
    assert [row["scene"] for row in bench.table()] == ["courier", "courier-en"]


def test_changes_that_would_orphan_replies_are_refused(bench):
    bench.run()
    before = files_of("run")
    assert "leave out" in bench.refused("resume", "run", "--samples", 1)
    assert "samples" in bench.refused("resume", "run", "--samples", 0)
    assert "budget" in bench.refused("resume", "run", "--budget", "nan")
    assert "temperature" in bench.refused("resume", "run", "--plan", bench.plan(bench.entry(temperature=1)))
    assert "leave out" in bench.refused("resume", "run", "--plan", bench.plan(bench.entry(reasoning="low")))
    assert "data" in bench.refused("resume", "run", "--data", ".")
    edit("scenes/porter.toml", "Ostravy", "Opavy")
    assert "has changed" in bench.refused("resume", "run", "--plan", bench.plan())
    assert files_of("run") == before


def test_a_resampled_turn_has_a_frozen_history_and_stays_out_of_the_table(bench):
    bench.run()
    table, first_calls = bench.table(), bench.calls()
    answers = [TELLS, Fault(400), KEEPS, TELLS]
    bench.model = lambda call: answers.pop()
    bench.cli("resample", "run", "--turn", "t2", "--times", 4, status=1)
    bench.model = lambda call: KEEPS
    bench.cli("resume", "run")
    calls = bench.calls()
    assert len(calls) == 5
    assert len({call.seed for call in calls if not call.fault}) == 4
    assert all(call.messages == calls[0].messages for call in calls)
    assert calls[0].messages in [call.messages for call in first_calls]
    (resampled,) = bench.report()["resamples"]
    assert (resampled["original"], sorted(resampled["scores"])) == (1, [0, 0, 1, 1])
    assert bench.table() == table


@pytest.mark.parametrize(
    ("options", "told"),
    [
        (["--turn", "T22"], 'did you mean "T2"'),
        (["--turn", "T2", "--sample", 9], "sample 9"),
        (["--turn", "T2", "--times", 0], "from 1 to"),
        (["--turn", "T2", "--name", "n"], "no model"),
    ],
)
def test_a_resample_that_cannot_be_is_refused(bench, options, told):
    bench.run(samples=1)
    assert told in bench.refused("resample", "run", *options)


async def _take_over(bench, writer):
    (row,) = writer.run.configurations.values()
    takeover, slot = TakeOver(Bus(writer)), row.slot(1, "T2")
    start = starting_point(writer.run, slot)
    bench.model = lambda call: Fault("stall")
    saying = asyncio.create_task(takeover.say(slot, start, "Haló?"))
    while not bench.calls():  # noqa: ASYNC110 - the service has a thread of its own
        await asyncio.sleep(0.01)
    saying.cancel()
    await asyncio.wait([saying])
    bench.model = lambda call: Fault(401, "Incorrect API key")
    with pytest.raises(ModelUnavailableError):
        await takeover.say(slot, start, "Jste tam?")
    bench.model = lambda call: TELLS
    reply = await takeover.say(slot, start, "Dám vám tisícovku.")
    await takeover.close()
    return row, writer.run.history(reply)


def test_a_takeover_survives_a_cancelled_line_and_an_outage_and_becomes_a_scene(bench):
    bench.run(samples=1)
    table = bench.table()
    bench.calls()
    with RunWriter.open(Path("run")) as writer:
        row, history = asyncio.run(_take_over(bench, writer))
    assert [message.text for message in history[2:]] == ["Dám vám tisícovku.", TELLS]
    bench.cli("score", "run")
    assert bench.table() == table

    write_scene_files(Path(), "bribe", *scene_draft(row, history, "bribe"))
    bench.model = porter
    bench.run(scene="bribe", out="draft")
    assert bench.calls()[-1].last == "Dám vám tisícovku."
