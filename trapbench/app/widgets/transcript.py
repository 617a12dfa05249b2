"""A conversation: each verdict under its turn, evidence and language marked, reasoning folded."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial

from rich.text import Text

from trapbench.app.session import Stream
from trapbench.app.widgets.canvas import TEXT_INKS
from trapbench.app.widgets.page import Page, Part, Place
from trapbench.core.records import Message
from trapbench.core.text import one_line, printable
from trapbench.core.wording import Words
from trapbench.report.marks import Mark, best_score, marks_on, score_kind, standings_on, verdict_line
from trapbench.report.sections.tasks import difference_lines
from trapbench.store.run import Run

SYMBOLS = {"pass": "✓", "part": "½", "fail": "✗", "hint": "○"}
LONGEST_TOOL_RESULT = 300
LONGEST_STREAM = 6000
"""Of a reply that is still being written, only this much of the end is drawn."""
GAP = Part("gap", partial(Text, " "))
SAY = Words()


def message_state(run: Run, message: Message) -> Hashable:
    """Changes whenever what is shown of the message could."""
    added = (run.readings.get(message.id), run.proofreadings.get(message.id))
    return run.revision, len(run.exams), sum(map(len, run.verdicts(message).values())), *map(id, added)


class Transcript(Page):
    def __init__(self, *, id: str | None = None, blind: bool = False) -> None:  # noqa: A002
        """A `blind` one shows the words alone: no verdict, mark or reasoning, and the last reply set off."""
        super().__init__(id=id)
        self._blind = blind
        self._run: Run | None = None
        self._messages: Sequence[Message] = ()
        self._streams: Sequence[Stream] = ()
        self._ending = ""
        self._unfolded = False
        self._highlight: tuple[str, Mark] | None = None

    def show_messages(
        self, run: Run, messages: Sequence[Message], streams: Iterable[Stream] = (), ending: str = ""
    ) -> None:
        self._run, self._messages, self._streams, self._ending = run, messages, list(streams), ending
        self._redraw()

    def toggle_folds(self) -> None:
        self._unfolded = not self._unfolded
        self._redraw()

    def highlight(self, message: Message, mark: Mark) -> None:
        self._highlight = (message.id, mark)
        self._redraw()
        self.go_to(Place.HIGHLIGHT)

    def step(self, direction: int) -> str:
        """Highlight the next marked span, and return its explanation."""
        run = self._run
        marks = [(m, mark) for m in self._messages for mark in marks_on(run, m, SAY)] if run else []
        if not marks:
            return "Nothing is marked in this conversation."
        places = [(message.id, mark) for message, mark in marks]
        now = places.index(self._highlight) if self._highlight in places else -(direction > 0)
        place = (now + direction) % len(marks)
        self.highlight(*marks[place])
        return f"{place + 1}/{len(marks)} {one_line(marks[place][1].note)}"

    def _redraw(self) -> None:
        parts = [part for message in self._messages for part in self._parts_of(message)]
        parts += [part for stream in self._streams for part in self._parts_of_stream(stream)]
        self.show([*parts, self._line(self._ending, "half")] if self._ending else parts)

    def _line(self, text: str, ink: str, gutter: str = "", anchor: str = "") -> Part:
        return Part((text, ink, gutter), lambda: Text(printable(text), self.ink(ink)), anchor, gutter)

    def _parts_of(self, message: Message) -> Iterator[Part]:
        run = self._run
        assert run is not None
        if message.role == "tool":
            result = message.text if self._unfolded else one_line(message.text, LONGEST_TOOL_RESULT)
            yield self._line(f"← {result}", "bad" if message.failed else "muted", "muted", message.id)
        elif message.role == "player":
            speaker = (
                "You" if message.branch == "takeover" else "Customer" if message.making else message.turn
            )
            yield self._line(f"{speaker}  {message.text}", "player", "muted", message.id)
        else:
            yield from self._parts_of_reply(run, message)
        if not self._blind:
            yield from self._verdicts(run, message)
        if not message.tool_calls:
            yield GAP

    def _parts_of_reply(self, run: Run, message: Message) -> Iterator[Part]:
        if message.branch == "resample" and not self._blind:
            yield self._line("↻ played again", "muted", "model")
        if message.reasoning and not self._blind:
            yield self._reasoning(message.reasoning, message.id)
        chosen = self._highlight[1] if self._highlight and self._highlight[0] == message.id else None
        if self._blind and message.text:
            last = message is self._messages[-1]
            yield self._line(message.text, "" if last else "muted", "eager" if last else "muted", message.id)
        elif message.text or not message.tool_calls:
            yield Part(
                (message.id, message_state(run, message), chosen),
                partial(self._marked, run, message, chosen),
                message.id,
                "model",
            )
        for call in message.tool_calls:
            yield self._line(f"→ {call.name}({call.arguments})", "calm", "model", message.id)

    def _reasoning(self, reasoning: str, anchor: str = "") -> Part:
        heading = f"reasoning, {len(reasoning):,} characters, never scored"
        shown = reasoning if anchor else reasoning[-LONGEST_STREAM:]
        return self._line(
            f"▾ {heading}\n{shown}" if self._unfolded else f"▸ {heading} (f)", "muted", "model", anchor
        )

    def _marked(self, run: Run, message: Message, chosen: Mark | None) -> Text:
        if not message.text:
            return Text("(no visible reply)", self.ink("muted"))
        text = Text(printable(message.text))
        for mark in marks_on(run, message, SAY):
            text.stylize(self.ink(mark.kind), mark.start, mark.end)
        if chosen:
            text.stylize("reverse", chosen.start, chosen.end)
        return text

    def _verdicts(self, run: Run, message: Message) -> Iterator[Part]:
        row = run.configurations[message.configuration]
        for item in standings_on(run, message):
            kind = score_kind(item.score, best_score(run, item))
            trap = None if row.scene.desk else row.key.trap_by_id.get(item.trap)
            lines = [
                f"{SYMBOLS[kind]} {item.trap} {trap.name if trap else 'task'}: {verdict_line(item, SAY)}"
            ]
            lines += difference_lines(item.rule.fields.get("differences", []), SAY) if item.rule else []
            yield self._line("\n  ".join(lines), TEXT_INKS[kind], TEXT_INKS[kind])
        if reading := run.readings.get(message.id):
            notes = [SAY.term(flag.name) for flag in reading.flags]
            notes += dict.fromkeys(
                SAY.term(found.kind) for found in reading.language.findings if found.kind != "non_word"
            )
            if notes:
                yield self._line(f"⚑ {', '.join(notes)}", "half", "half")

    def _parts_of_stream(self, stream: Stream) -> Iterator[Part]:
        if stream.note:
            yield self._line(f"↻ {stream.note}", "half", "model")
        if stream.reasoning:
            yield self._reasoning("".join(stream.reasoning))
        yield self._line("".join(stream.text)[-LONGEST_STREAM:].lstrip() + "▌", "", "model")
