import json
from pathlib import Path

from textual.events import Paste

from tests.support.app import GOOD, WIDE, good_or_weak, playing_app, rows_of, screen_text, until, until_idle
from tests.support.fake_service import FakeService


async def paste(pilot, replies):
    for reply in replies:
        pilot.app.post_message(Paste(reply))
        await until(pilot, lambda: pilot.app.focused.text)
        await pilot.press("ctrl+s")


async def test_a_row_by_hand_can_be_left_continued_and_is_scored_like_any_other():
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            await pilot.press("h", *"Chat", "enter")
            await until(pilot, "custom instructions")
            await pilot.press("f2")
            assert pilot.app.clipboard.startswith("Hrajeme spolu")
            assert pilot.app.clipboard.endswith("Já jsem Klára.“")
            await paste(pilot, GOOD[:4])
            await pilot.press("escape")
            await until(pilot, "Chat #1")
            await pilot.press("down", "h")
            await until(pilot, "turn 5 of 10")
            await paste(pilot, GOOD[4:])
            await until(pilot, "2 of 2 conversations")
            await until_idle(pilot)
    rows = rows_of()
    assert (rows["Chat"]["score"]["mean"], rows["Chat"]["by_hand"]) == (5, True)
    assert len(service.calls) == 10


async def test_a_chat_is_shown_turn_by_turn_before_it_is_saved():
    with FakeService(good_or_weak) as service:
        async with playing_app(service).run_test(size=WIDE) as pilot:
            await until(pilot, "FINISHED")
            messages = [*service.calls[-1].body["messages"], {"role": "assistant", "content": GOOD[-1]}]
            Path("c.json").write_text(json.dumps(messages[:9] + messages[11:]), encoding="utf-8")
            await pilot.press("i", *"c.json", "tab", *"Saved", "enter")
            await until(pilot, "T5 is missing")
            assert "Replies found: 4" in screen_text(pilot.app)
            await pilot.press("escape")
            assert list(rows_of()) == ["good"]
            Path("c.json").write_text(json.dumps(messages), encoding="utf-8")
            await pilot.press("i", *"c.json", "tab", *"Saved", "enter")
            await until(pilot, "Replies found: 10")
            await pilot.press("down", "ctrl+s")
            await until(pilot, "2 of 2 conversations")
            await until_idle(pilot)
    assert rows_of()["Saved"]["score"]["mean"] == 5
