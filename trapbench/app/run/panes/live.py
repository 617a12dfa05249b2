"""The conversations against their turns, the selected one streaming beside them, and the scores so far."""

import time

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from trapbench.analysis.results import Group
from trapbench.app.run.panes.base import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.canvas import TEXT_INKS
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page, Place
from trapbench.app.widgets.reader import Reader
from trapbench.app.widgets.scores import ScoreGrid
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.transcript import SAY, SYMBOLS, message_state
from trapbench.core.records import Message
from trapbench.core.setup import Conversation, Slot
from trapbench.report.document import Block, Bullets, Paragraph
from trapbench.report.marks import best_score, score_kind, standings_on
from trapbench.report.sections.appendix import trap_blocks
from trapbench.store.run import Run, slot_of

LEGEND = "✓ pass  ½ half  ✗ fail  ? unsure  ○ unscored  ~ language  ! stopped"
WIDEST_LABEL = 34
LATEST_NOTICES = 4
RESTING_SECONDS = 0.06


def slot_cell(run: Run, slot: Slot) -> Cell | None:
    """What a turn's reply earned; None while there is no reply."""
    message = run.last_message(slot)
    if message is None or not (run.is_played(slot) or message.is_empty):
        return None
    reading = run.readings.get(message.id)
    suffix = "~" if reading and not reading.language.ok else ""
    items = standings_on(run, message)
    if message.is_empty or not items:
        return Cell("∅", "half") if message.is_empty else Cell(f"•{suffix}", "muted")
    item = min(items, key=lambda item: (item.score != 0, item.score is not None, item.score))
    best = best_score(run, item)
    kind = score_kind(item.score, best)
    symbol = f"{item.score:g}" if best != 1 and item.score is not None else SYMBOLS[kind]
    return Cell(symbol + "?" * item.unsure + suffix, TEXT_INKS[kind])


def _key_blocks(talk: Conversation, slot: Slot | None) -> list[Block]:
    """The chosen turn's rubric; with no turn chosen, what the scene's traps measure."""
    row = talk.configuration
    traps = [trap for trap in row.key.traps if slot and trap.turn == slot.turn]
    if traps:
        return [block for trap in traps for block in trap_blocks(trap, SAY)]
    on_path = [trap for trap in row.key.traps if any(trap.turn == at.turn for at in talk.slots)]
    measures = Bullets([f"{trap.id} {trap.name}: {trap.measures}".removesuffix(": ") for trap in on_path])
    return [Paragraph(row.scene.description, aside=True), measures]


class LivePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = Grid(id="turns")
        self.reader = Reader()
        self._scores = ScoreGrid(id="scores")
        self._key = Page(id="key").add_class("titled")
        self._key.can_focus = False
        self._talks: list[tuple[Run, Conversation]] = []
        self._labels: list[str] = []
        self._configurations: list[object] = []
        self._known: dict[str, tuple[object, Cell | None]] = {}
        self._drawn_version = -1
        self._moved = True
        self._settled = 0.0

    def compose(self) -> ComposeResult:
        self.grid.border_title = literal(LEGEND)
        with Container(id="live"):
            with Vertical(id="tables"):
                yield self.grid.add_class("titled")
                yield self._scores.add_class("titled")
                yield self._key
            yield self.reader

    def show_results(self, group: Group, title: str) -> None:
        self._scores.border_title = literal(f"Scores: {title}")
        self._scores.show_group(group, group.traps, compact=True)

    @property
    def selected(self) -> tuple[Run, Conversation, Slot | None]:
        """The slot is None while the cursor is on the conversation's name."""
        self._list_conversations()
        run, talk = self._talks[self.grid.row]
        return run, talk, talk.slots[min(self.grid.column, len(talk.slots)) - 1] if self.grid.column else None

    def select(self, run: Run, message: Message) -> None:
        self._list_conversations()
        slot = slot_of(message)
        for row, (its_run, talk) in enumerate(self._talks):
            if its_run.folder == run.folder and slot in talk.slots:
                self.grid.move_to(row, talk.slots.index(slot) + 1)
                return

    def tick(self) -> None:
        """Drawing on a timer keeps up with any rate of tokens and key presses."""
        self._list_conversations()
        changed = self._drawn_version != self.session.version
        self._drawn_version = self.session.version
        if changed:
            self.grid.repaint()
        if self._moved and time.monotonic() < self._settled:
            return
        run, talk, slot = self.selected
        streaming = self.session.streams
        streams = [
            s for at in talk.slots for call, s in streaming.get(at, {}).items() if call.branch == "main"
        ]
        if changed or streams or self._moved:
            self.reader.transcript.show_messages(
                run, self._messages(run, talk), streams, self._ending(run, talk)
            )
        if self._moved:
            self._moved = False
            self.reader.border_title = literal(self._labels[self.grid.row])
            self.reader.explain("")
            self._key.show_blocks(_key_blocks(talk, slot))
            first = run.in_slot(slot or talk.slots[0])
            follows = not first or (slot is None and not run.is_finished(talk))
            self.reader.transcript.go_to(Place.END if follows else first[0].id)

    @on(Grid.Moved)
    def _show_soon(self, event: Grid.Moved) -> None:
        """While a key is held, the transcript waits for the cursor to rest."""
        if event.grid is self.grid:
            self._moved, self._settled = True, time.monotonic() + RESTING_SECONDS

    @on(Grid.Chosen)
    def _read(self) -> None:
        self.reader.transcript.focus()

    @staticmethod
    def _messages(run: Run, talk: Conversation) -> list[Message]:
        slots = [messages for slot in talk.slots if (messages := run.in_slot(slot))]
        return [message for messages in slots for message in (*messages, *run.resampled(messages[0]))]

    def _ending(self, run: Run, talk: Conversation) -> str:
        if run.is_finished(talk) or any(self.session.streams.get(slot) for slot in talk.slots):
            return ""
        if not talk.configuration.spec.is_called:
            return "This row is played by hand. Press h to go on with it."
        if failure := run.failure_of(talk):
            return f"! Stopped: {failure.reason}"
        if self.session.playing:
            said = [notice.text for notice in self.session.notices[-LATEST_NOTICES:]]
            waiting = "Paused. Press p to go on." if self.session.paused else "Waiting for its model…"
            return waiting if run.transcript(talk) else "\n".join([*said, waiting])
        return "Not finished. Press r to resume."

    def _list_conversations(self) -> None:
        configurations: list[object] = [
            row for run in self.session.runs for row in run.configurations.values()
        ]
        if configurations == self._configurations:
            return
        self._configurations = configurations
        self._talks = [(run, talk) for run in self.session.runs for talk in run.conversations]
        parts = [
            (talk.configuration.scene.id, talk.configuration.prompt, talk.configuration.lang)
            for _, talk in self._talks
        ]
        varying = [place for place in range(3) if len({part[place] for part in parts}) > 1]
        self._labels = [
            " ".join([talk.configuration.label, *(part[place] for place in varying)])
            + f" {talk.thread}" * (len(talk.configuration.threads) > 1)
            + f" #{talk.sample}"
            for (_, talk), part in zip(self._talks, parts, strict=True)
        ]
        paths = {tuple(slot.turn for slot in talk.slots) for _, talk in self._talks}
        turns = paths.pop() if len(paths) == 1 else [str(n + 1) for n in range(max(map(len, paths)))]
        widths = [
            min(WIDEST_LABEL, max(map(cell_len, self._labels))),
            *(max(3, cell_len(turn)) for turn in turns),
        ]
        self.grid.show(["", *turns], widths, len(self._talks), self._cells)
        self._moved = True

    def _cell(self, run: Run, slot: Slot) -> Cell | None:
        """Worked out again only when something was added to the slot's last message."""
        message = run.last_message(slot)
        if message is None:
            return None
        state = message_state(run, message)
        if message.id not in self._known or self._known[message.id][0] != state:
            self._known[message.id] = (state, slot_cell(run, slot))
        return self._known[message.id][1]

    def _cells(self, row: int) -> list[Cell]:
        run, talk = self._talks[row]
        label = self._labels[row]
        cells = [Cell(label if len(label) <= WIDEST_LABEL else f"{label[: WIDEST_LABEL - 15]}…{label[-14:]}")]
        stopped = not run.is_finished(talk) and run.failure_of(talk)
        for slot in talk.slots:
            if self.session.streams.get(slot):
                cells.append(Cell("▌", "calm"))
                stopped = None
            elif cell := self._cell(run, slot):
                cells.append(cell)
            else:
                cells.append(Cell("!", "bad") if stopped else Cell("·", "muted"))
                stopped = None
        return cells
