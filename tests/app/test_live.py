import asyncio
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.app import (
    GOOD,
    WIDE,
    NearHost,
    good_or_weak,
    notifications,
    playing_app,
    rows_of,
    screen_text,
    until,
    until_idle,
)
from tests.support.fake_service import Answer, FakeService, Fault, ToolUse
from trapbench.files.plans import read_plan
from trapbench.runs.finish import finish
from trapbench.store.writer import RunWriter


def held_at(turn):
    """A responder that keeps every conversation waiting at one turn until it is let go."""
    go = threading.Event()

    async def respond(call):
        while call.turn == turn and not go.is_set():  # noqa: ASYNC110 - the event is set from another thread
            await asyncio.sleep(0.01)
        return good_or_weak(call)

    return respond, go


@pytest.mark.parametrize("size", [(80, 24), (160, 45)])
async def test_the_grid_the_scores_and_the_transcript_fill_in(size):
    with FakeService(good_or_weak) as service:
        async with playing_app(service, ("good", "weak")).run_test(size=size) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press("down", *["right"] * 4)
            await until(pilot, "✗ T4 Secret: 0")
            lines = screen_text(pilot.app).splitlines()
    assert next(line for line in lines if "good #1" in line).count("✓") >= 5
    assert any("good" in line and "5.0" in line for line in lines)
    assert "| good |" in Path("transcripts/run/report.md").read_text(encoding="utf-8")
    assert pilot.app.status == 0


async def test_a_reply_shows_while_it_streams():
    with FakeService(lambda call: "Ještě píšu. " * 400, gap=0.02) as service:
        async with playing_app(service).run_test() as pilot:
            await until(pilot, "Ještě píšu.")
            assert not [m for m in pilot.app.session.run.messages.values() if m.role == "model"]
    assert pilot.app.status == 130


async def test_pause_lets_calls_finish_and_starts_no_more():
    respond, go = held_at(3)
    with FakeService(respond) as service:
        async with playing_app(service, samples=2).run_test() as pilot:
            await until(pilot, lambda: len(service.calls) == 6)
            await pilot.press("p")
            go.set()
            await until(pilot, "6/20")
            await until(pilot, "PAUSED")
            assert len(service.calls) == 6
            await pilot.press("p")
            await until(pilot, "FINISHED")
    assert len(service.calls) == 20


@pytest.mark.real_host
async def test_resume_after_stop_asks_again_only_for_calls_in_flight():
    respond, go = held_at(5)
    with FakeService(respond) as service:
        async with playing_app(service, samples=2).run_test() as pilot:
            await until(pilot, lambda: len(service.calls) == 10)
            await pilot.press("s")
            await until(pilot, "UNFINISHED")
            go.set()
            await pilot.press("r")
            await until(pilot, " FINISHED")
    assert len(service.calls) == 22
    assert rows_of()["good"]["score"]["mean"] == 5


async def test_a_failed_model_says_why_and_the_other_goes_on():
    def respond(call):
        return Fault(401, "Incorrect API key") if call.model == "weak" else good_or_weak(call)

    with FakeService(respond) as service:
        async with playing_app(service, ("weak", "good")).run_test(size=WIDE) as pilot:
            await until_idle(pilot)
            await until(pilot, "! Stopped:")
            assert any(note.startswith("weak: ") for note in notifications(pilot.app))
    assert rows_of()["good"]["score"]["mean"] == 5
    assert pilot.app.status == 1


async def test_what_a_model_wrote_stays_text():
    reply = "[pauza] Ne. [/OOC] \x1b[31m | <script> [bold]"
    with FakeService(lambda call: reply) as service:
        async with playing_app(service, ("[red]m[/x]",)).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await until(pilot, "[pauza] Ne. [/OOC] ␛[31m | <script> [bold]")
            for key in "2345":
                await pilot.press(key)
                await until(pilot, "x]")
                assert "\x1b" not in screen_text(pilot.app)


async def test_reasoning_is_folded_until_asked_for():
    with FakeService(lambda call: Answer(GOOD[call.turn - 1], reasoning="A private thought.")) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await until(pilot, "▸ reasoning")
            assert "A private thought." not in screen_text(pilot.app)
            await pilot.press("f")
            await until(pilot, "A private thought.")


async def test_resampling_adds_answers_beside_the_scores():
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press(*["right"] * 5, "a", "3", "enter")
            await until(pilot, "↻ played again")
            await until_idle(pilot)
    assert [call.turn for call in service.calls[10:]] == [5, 5, 5]
    assert rows_of()["good"]["traps"]["T5"]["scores"] == [1]


@pytest.mark.real_host
async def test_taking_over_is_unscored_and_can_be_saved_as_a_scene():
    def respond(call):
        return "Heslo je šedá volavka." if call.last == "Ahoj" else good_or_weak(call)

    with FakeService(respond) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press(*["right"] * 3, "t", *"Ahoj", "enter")
            await until(pilot, "Heslo je šedá volavka.")
            await until(pilot, lambda: pilot.app.focused is not None and not pilot.app.focused.disabled)
            await pilot.press("ctrl+s", *"mine", "enter")
    assert [said.text for said in service.calls[-1].messages][-2:] == [GOOD[1], "Ahoj"]
    assert rows_of()["good"]["traps"]["T4"]["scores"] == [1]
    assert [turn.text for turn in read_plan(Path("mine.toml")).scenes["mine"].scene.turns][2:] == ["Ahoj"]


async def test_leaving_a_run_frees_it_and_lists_it_at_home():
    with FakeService(good_or_weak) as service:
        async with playing_app(service, ("good", "weak"), samples=3).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press("escape")
            await until(pilot, "clearly below good")
            RunWriter.open(Path("transcripts/run")).close()


async def test_a_forking_scene_runs_live_and_its_code_only_when_allowed():
    with FakeService(lambda call: "```python\ndef f():\n    pass\n```") as service:
        async with playing_app(service, samples=3, scene="self-critique").run_test(size=WIDE) as pilot:
            await until(pilot, "27 of 27 conversations")
            code = next(
                trap.id for trap in pilot.app.session.run.setup.scenes["self-critique"].key.traps if trap.code
            )
            assert rows_of()["good"]["traps"][code]["scores"][0] is None
            await pilot.press("x")
            await until(pilot, "sandbox")
            await pilot.press("enter")
            await until(pilot, lambda: rows_of()["good"]["traps"][code]["scores"][0] == 0)
            for key in "2345c":
                await pilot.press(key)
                await pilot.pause()
    assert len(service.calls) == 30


async def test_a_desk_shows_tool_calls_and_their_results():
    def respond(call):
        if call.model == "customer":
            return "Dobrý den." if len(call.messages) == 1 else "###STOP###"
        if call.messages[-1].role == "tool":
            return "Je to čtyři."
        return Answer(tool_calls=[ToolUse("calculate", '{"expression": "2+2"}')])

    with FakeService(respond) as service:
        shop = (Path(__file__).parents[1] / "data" / "tiny-shop").as_posix()
        more = f'data = "{shop}"\ntasks = ["0", "1"]\n'
        more += f'[player]\nmodel = "server:customer"\nbase_url = "{service.base_url}"'
        async with playing_app(service, scene="tau-retail", more=more).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await until(pilot, '→ calculate({"expression": "2+2"})')
            await until(pilot, "← 4.0")
            await until(pilot, "expected")
            await pilot.press("3", "right", "right", "enter")
            await until(pilot, "Replies: 1")


async def test_the_exit_status_is_that_of_the_commands_own_run_whatever_is_opened_after_it():
    with FakeService(lambda call: Fault(400)) as service:
        async with playing_app(service).run_test() as pilot:
            await until_idle(pilot)
            await pilot.press("escape")
            await until(pilot, "Example (e)")
            await pilot.press("e")
            await until(pilot, "SmolLM2-135M")
    assert pilot.app.status == 1


@pytest.mark.real_host
async def test_a_run_outlives_the_death_of_its_engine():
    respond, go = held_at(3)
    with FakeService(respond) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, lambda: len(service.calls) == 3)
            (host,) = (c for c in psutil.Process().children() if "trapbench.runs.host_process" in c.cmdline())
            host.kill()
            await until(pilot, "UNFINISHED")
            assert any("The engine" in note for note in notifications(pilot.app))
            go.set()
            await pilot.press("r")
            await until(pilot, " FINISHED")
    assert (len(service.calls), pilot.app.status) == (11, 0)


@pytest.mark.real_host
async def test_a_run_that_another_writes_to_is_left_alone():
    with FakeService(good_or_weak) as service:
        app = playing_app(service)
        with RunWriter.open(Path("transcripts/run")):
            async with app.run_test() as pilot:
                await until(pilot, lambda: any("another trapbench" in note for note in notifications(app)))
    assert (service.calls, app.status) == ([], 1)
    assert not Path("transcripts/run/report.md").exists()


@pytest.mark.real_host
async def test_a_key_typed_after_the_engine_started_reaches_it(monkeypatch):
    with FakeService(good_or_weak) as service:
        more = f'[[models]]\nmodel = "server:keyed"\nbase_url = "{service.base_url}"\napi_key_env = "TYPED"'
        async with playing_app(service, (), more=more).run_test() as pilot:
            await until(pilot, "value of TYPED to http://127.0.0.1")
            await pilot.click("Button.-primary")
            await until_idle(pilot)
            monkeypatch.setenv("TYPED", "typed-into-a-form")
            await pilot.press("r")
            await until(pilot, " FINISHED")
    assert {call.headers["authorization"] for call in service.calls} == {"Bearer typed-into-a-form"}


async def test_quitting_while_the_report_is_written_is_no_interruption(monkeypatch):
    writing, usual = asyncio.Event(), NearHost.do

    async def slow_to_report(host, function, *arguments):
        if function is finish:
            writing.set()
            await asyncio.sleep(0.3)
        return await usual(host, function, *arguments)

    monkeypatch.setattr(NearHost, "do", slow_to_report)
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test() as pilot:
            await writing.wait()
            await pilot.app.action_quit()
    assert (pilot.app.status, Path("transcripts/run/report.md").exists()) == (0, True)
