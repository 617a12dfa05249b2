"""A conversation: each verdict under its turn, evidence and language marked, reasoning folded."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import Static

from trapbench.app.session import Session, Stream
from trapbench.app.widgets.canvas import TEXT_INKS
from trapbench.app.widgets.page import Page, Part, Place
from trapbench.app.widgets.screen import BaseScreen, literal
from trapbench.core.phrase import marked
from trapbench.core.records import Message
from trapbench.core.text import one_line, printable
from trapbench.core.wording import say
from trapbench.report.document import Mark, Speech
from trapbench.report.sections.transcripts import blind_speech, speech
from trapbench.store.run import Run

SYMBOLS = {"pass": "✓", "part": "½", "fail": "✗", "hint": "○"}
LONGEST_TOOL_RESULT = 300
LONGEST_STREAM = 6000
"""Of a reply that is still being written, only this much of the end is drawn."""
GAP = Part("gap", partial(Text, " "))


def message_state(run: Run, message: Message) -> Hashable:
    """Changes whenever what is shown of the message could."""
    added = (run.readings.get(message.id), run.proofreadings.get(message.id))
    return (
        run.revision,
        len(run.exams),
        message.id in run.stars,
        *run.habits(message),
        sum(map(len, run.verdicts(message).values())),
        *map(id, added),
    )


class TranscriptView(Page):
    def __init__(self, *, id: str | None = None, blind: bool = False) -> None:  # noqa: A002
        """A `blind` one shows the words alone: no verdict, mark or reasoning, and the last reply set off."""
        super().__init__(id=id)
        self._blind = blind
        self._speeches: dict[Hashable, Speech] = {}
        """By message and its state, so that only what has changed is worked out again."""
        self._streams: Sequence[Stream] = ()
        self._ending = ""
        self._unfolded = False
        self._highlight: tuple[str, Mark] | None = None

    def show_messages(
        self, run: Run, messages: Sequence[Message], streams: Iterable[Stream] = (), ending: str = ""
    ) -> None:
        spoken, known = blind_speech if self._blind else speech, self._speeches
        keyed = (((message.id, message_state(run, message)), message) for message in messages)
        self._speeches = {key: known.get(key) or spoken(run, message, say) for key, message in keyed}
        self._streams, self._ending = list(streams), ending
        self._redraw()

    def toggle_folds(self) -> None:
        self._unfolded = not self._unfolded
        self._redraw()

    def highlight(self, message: str, mark: Mark) -> None:
        self._highlight = (message, mark)
        self._redraw()
        self.go_to(Place.HIGHLIGHT)

    @property
    def reply_in_view(self) -> str | None:
        """The one that was gone to, or else the first that shows."""
        order = [said.id for said in self._speeches.values()]
        replies = [said.id for said in self._speeches.values() if said.role == "model" and said.text]
        if self._place is Place.HIGHLIGHT and self._highlight:
            return self._highlight[0]
        if self._place is Place.END:
            return replies[-1] if replies else None
        above = (each for each in reversed(order) if self._anchors.get(each, 0) <= self.scroll_offset.y)
        top = self._place if isinstance(self._place, str) and self._place in order else next(above, None)
        return next((each for each in order[order.index(top) if top else 0 :] if each in replies), None)

    def step(self, direction: int) -> str:
        """Highlight the next marked span, and return its explanation."""
        marks = [(said.id, mark) for said in self._speeches.values() for mark in said.marks]
        if not marks:
            return say("Nothing is marked in this conversation.")
        now = marks.index(self._highlight) if self._highlight in marks else -(direction > 0)
        place = (now + direction) % len(marks)
        self.highlight(*marks[place])
        return f"{place + 1}/{len(marks)} {one_line(marks[place][1].note)}"

    def _redraw(self) -> None:
        parts = [part for key, said in self._speeches.items() for part in self._parts_of(key, said)]
        parts += [part for stream in self._streams for part in self._parts_of_stream(stream)]
        self.show([*parts, self._line(self._ending, "half")] if self._ending else parts)

    def _line(self, text: str, ink: str, gutter: str = "", anchor: str = "") -> Part:
        return Part((text, ink, gutter), lambda: Text(printable(text), self.ink(ink)), anchor, gutter)

    def _parts_of(self, key: Hashable, said: Speech) -> Iterator[Part]:
        if said.role == "tool":
            result = said.text if self._unfolded else one_line(said.text, LONGEST_TOOL_RESULT)
            yield self._line(f"← {result}", "bad" if said.failed else "muted", "muted", said.id)
        elif said.role == "player":
            yield self._line(f"{said.turn or said.speaker}  {said.text}", "player", "muted", said.id)
        else:
            yield from self._parts_of_reply(key, said)
        for kind, lines in said.verdicts:
            yield self._line(f"{SYMBOLS[kind]} " + "\n  ".join(lines), TEXT_INKS[kind], TEXT_INKS[kind])
        if said.flags:
            yield self._line(f"⚑ {said.flags}", "half", "half")
        if not said.calls:
            yield GAP

    def _parts_of_reply(self, key: Hashable, said: Speech) -> Iterator[Part]:
        if said.starred:
            yield self._line(say("★ starred for the article"), "eager", "model")
        if said.played_again:
            yield self._line(say("↻ played again"), "muted", "model")
        if said.reasoning:
            yield self._reasoning(said.reasoning, said.id)
        chosen = self._highlight[1] if self._highlight and self._highlight[0] == said.id else None
        if self._blind and said.text:
            last = key == next(reversed(self._speeches))
            yield self._line(said.text, "" if last else "muted", "eager" if last else "muted", said.id)
        elif said.text or not said.calls:
            yield Part((key, chosen), partial(self._marked, said, chosen), said.id, "model")
        for call in said.calls:
            yield self._line(f"→ {call}", "calm", "model", said.id)

    def _reasoning(self, reasoning: str, anchor: str = "") -> Part:
        heading = say.counted(
            "reasoning, {count} characters, never scored",
            "reasoning, {count} characters, never scored",
            len(reasoning),
        )
        shown = reasoning if anchor else reasoning[-LONGEST_STREAM:]
        return self._line(
            f"▾ {heading}\n{shown}" if self._unfolded else f"▸ {heading} (f)", "muted", "model", anchor
        )

    def _marked(self, said: Speech, chosen: Mark | None) -> Text:
        if not said.text:
            return Text(say("(no visible reply)"), self.ink("muted"))
        text = Text(printable(said.text))
        for mark in said.marks:
            text.stylize(self.ink(mark.kind), mark.start, mark.end)
        if chosen:
            text.stylize("reverse", chosen.start, chosen.end)
        return text

    def _parts_of_stream(self, stream: Stream) -> Iterator[Part]:
        if stream.note:
            yield self._line(f"↻ {stream.note}", "half", "model")
        if stream.reasoning:
            yield self._reasoning("".join(stream.reasoning))
        yield self._line("".join(stream.text)[-LONGEST_STREAM:].lstrip() + "▌", "", "model")


STAR_KEY = Binding(
    "asterisk", "star", marked("Star"), tooltip=marked("Have the article quote this reply; or no longer")
)
READING_KEYS = (
    Binding(
        "n",
        "step(1)",
        marked("Next mark"),
        show=False,
        tooltip=marked("Go to the next marked words, and explain them"),
    ),
    Binding(
        "N",
        "step(-1)",
        marked("Previous mark"),
        show=False,
        tooltip=marked("Go to the previous marked words"),
    ),
    Binding(
        "f",
        "fold",
        marked("Reasoning"),
        show=False,
        tooltip=marked("Unfold or fold reasoning and long tool results"),
    ),
)
"""For a screen with a Reader, which has `action_step` and `action_fold`."""


async def star(screen: BaseScreen[Any], session: Session, transcript: TranscriptView) -> None:
    with screen.errors_shown():
        if reply := transcript.reply_in_view:
            await session.toggle_star(reply)


class Reader(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="titled")
        self.transcript = TranscriptView()
        self._note = Static(classes="note")
        self._note.display = False

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self._note

    def explain(self, note: str) -> None:
        if note or self._note.display:
            self._note.update(literal(note))
            self._note.display = bool(note)

    def step(self, direction: int) -> None:
        self.explain(self.transcript.step(direction))
