"""The conversations against their turns, the selected one streaming beside them, and the scores so far."""

import time
from itertools import compress
from pathlib import Path

from rich.cells import cell_len
from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.app.run.panes import Pane
from trapbench.app.session import Session
from trapbench.app.widgets.canvas import TEXT_INKS
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Place
from trapbench.app.widgets.screen import literal
from trapbench.app.widgets.tables import HeatGrid
from trapbench.app.widgets.transcript import SYMBOLS, Reader, message_state
from trapbench.core.phrase import marked
from trapbench.core.records import Message
from trapbench.core.setup import Configuration, Conversation, Slot
from trapbench.core.text import shortened
from trapbench.core.wording import say
from trapbench.report.document import Block, Bullets, Paragraph
from trapbench.report.sections.appendix import trap_blocks
from trapbench.report.sections.columns import heat_table
from trapbench.report.verdicts import score_kind
from trapbench.scoring.standing import standings_on
from trapbench.store.run import Run, slot_of

LEGEND = marked("✓ pass  ½ half  ✗ fail  ? unsure  ○ unscored  ~ language  ! stopped")
WIDEST_LABEL, NARROWEST_LABEL, CROWDED_LABEL = 34, 14, 24
"""The last is for a scene whose turns would not fit even beside the narrowest names."""
LATEST_NOTICES = 4
RESTING_SECONDS, GRID_SECONDS = 0.15, 0.5


def slot_cell(run: Run, message: Message) -> Cell:
    """What a slot's outcome earned."""
    if message.is_empty:
        return Cell("∅", "half")
    reading = run.readings.get(message.id)
    suffix = "~" if reading and not reading.language.ok else ""
    if not (standings := standings_on(run, message)):
        return Cell(f"•{suffix}", "muted")
    worst = min(standings, key=lambda given: (given.score != 0, given.score is not None, given.score))
    kind = score_kind(run, worst)
    symbol = say.score(worst.score) if kind == "hint" and worst.score is not None else SYMBOLS[kind]
    return Cell(symbol + ("?" if worst.unsure else "") + suffix, TEXT_INKS[kind])


def _key_blocks(conversation: Conversation, slot: Slot | None) -> list[Block]:
    """The chosen turn's rubric; with no turn chosen, what the scene's traps measure."""
    configuration, turns = conversation.configuration, {each.turn for each in conversation.slots}
    traps = [trap for trap in configuration.key.traps if trap.turn in turns]
    if chosen := [trap for trap in traps if slot and trap.turn == slot.turn]:
        return [block for trap in chosen for block in trap_blocks(trap, say)]
    measures = Bullets(
        [f"{trap.id} {say.text(trap.name)}: {say.text(trap.measures)}".removesuffix(": ") for trap in traps]
    )
    return [Paragraph(say.text(configuration.scene.description), aside=True), measures]


def _labels(conversations: list[Conversation]) -> list[str]:
    """Each names only what tells it from the others."""
    configurations = [conversation.configuration for conversation in conversations]
    tables = [(*map(say.text, each.table[:-1]), f"+{each.padding}") for each in configurations]
    varying = [len(set(parts)) > 1 for parts in zip(*tables, strict=True)]
    labels = []
    for conversation, own, table in zip(conversations, configurations, tables, strict=True):
        thread = [conversation.thread] if len(own.layout.threads) > 1 else []
        labels.append(" ".join([own.label, *compress(table, varying), *thread, f"#{conversation.sample}"]))
    return labels


class LivePane(Pane):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = Grid(id="turns")
        self.reader = Reader()
        self._scores = HeatGrid(id="scores", compact=True)
        self.page.id = "key"
        self.page.can_focus = False
        self._conversations: list[tuple[Run, Conversation]] = []
        self._labels: list[str] = []
        self._label_width = WIDEST_LABEL
        self._rows: dict[tuple[Path, str], Row] = {}
        self._listed: tuple[list[Configuration], int] = ([], 0)
        self._known: dict[str, tuple[object, Cell]] = {}
        self._drawn_version = self._read_version = -1
        self._moved = True
        self._settled = self._next_grid = 0.0

    def compose(self) -> ComposeResult:
        self.grid.border_title = literal(say.later(LEGEND))
        with Container(id="live"):
            with Vertical(id="tables"):
                yield self.grid.add_class("titled")
                yield self._scores.add_class("titled")
                yield self.page
            yield self.reader

    def row_at(self, grid: Grid, line: int) -> Row | None:
        if grid is not self.grid:
            return super().row_at(grid, line)
        run, conversation = self._conversations[line]
        return self._rows.get((run.folder, conversation.configuration.id))

    def show_results(self, group: Group, title: str) -> None:
        self.group, every = group, self.session.results.rows
        self._rows = {(s.run.folder, s.configuration.id): row for row in every for s in row.samples}
        self._scores.border_title = literal(say("Scores: {group}", group=title))
        self._scores.show_table(heat_table(group, group.items, say))

    @property
    def selected(self) -> tuple[Run, Conversation, Slot | None]:
        """The slot is None while the cursor is on the conversation's name."""
        self._list_conversations()
        run, conversation = self._conversations[self.grid.row]
        return (
            run,
            conversation,
            conversation.slots[min(self.grid.column, len(conversation.slots)) - 1]
            if self.grid.column
            else None,
        )

    def select(self, run: Run, message: Message) -> None:
        self._list_conversations()
        slot = slot_of(message)
        for row, (its_run, conversation) in enumerate(self._conversations):
            if its_run.folder == run.folder and slot in conversation.slots:
                self.grid.move_to(row, conversation.slots.index(slot) + 1)
                return

    def tick(self) -> None:
        """Drawing on a timer keeps up with any rate of tokens and key presses."""
        self._list_conversations()
        now = time.monotonic()
        if self._drawn_version != self.session.version and (
            now >= self._next_grid or not self.session.playing
        ):
            self._drawn_version, self._next_grid = self.session.version, now + GRID_SECONDS
            self.grid.renew()
        if self._moved and now < self._settled:
            return
        run, conversation, slot = self.selected
        streams = [stream for each in conversation.slots for stream in self.session.streams(each, "main")]
        if self._read_version != self.session.version or streams or self._moved:
            self._read_version = self.session.version
            messages, ending = self._messages(run, conversation), self._ending(run, conversation)
            self.reader.transcript.show_messages(run, messages, streams, ending)
        if self._moved:
            self._moved = False
            self.reader.border_title = literal(self._labels[self.grid.row])
            self.reader.explain("")
            self.page.show_blocks(_key_blocks(conversation, slot))
            first = run.in_slot(slot or conversation.slots[0])
            follows = not first or (slot is None and not run.is_finished(conversation))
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
    def _messages(run: Run, conversation: Conversation) -> list[Message]:
        slots = [messages for slot in conversation.slots if (messages := run.in_slot(slot))]
        return [message for messages in slots for message in (*messages, *run.resampled(messages[0]))]

    def _ending(self, run: Run, conversation: Conversation) -> str:
        if run.is_finished(conversation) or any(self.session.streams(slot) for slot in conversation.slots):
            return ""
        if not conversation.configuration.spec.is_called:
            return say("This row is played by hand. Press h to go on with it.")
        if failure := run.failure_of(conversation):
            return say("! Stopped: {reason}", reason=failure.reason)
        if self.session.playing:
            said = [notice.text for notice in self.session.notices[-LATEST_NOTICES:]]
            waiting = (
                say("Paused. Press p to go on.") if self.session.paused else say("Waiting for its model…")
            )
            return waiting if run.transcript(conversation) else "\n".join([*said, waiting])
        return say("Not finished. Press r to resume.")

    def _list_conversations(self) -> None:
        configurations = [each for run in self.session.runs for each in run.configurations.values()]
        if (configurations, self.grid.size.width) == self._listed:
            return
        self._listed = configurations, self.grid.size.width
        self._conversations = [
            (run, conversation)
            for run in self.session.runs
            for conversation in run.conversations
            if not conversation.configuration.is_hidden
        ]
        self._labels = _labels([conversation for _, conversation in self._conversations])
        paths = {tuple(slot.turn for slot in conversation.slots) for _, conversation in self._conversations}
        turns = paths.pop() if len(paths) == 1 else [str(n + 1) for n in range(max(map(len, paths)))]
        widths = [max(3, cell_len(turn)) for turn in turns]
        # The names give way to the turns, and each column and the scroll bar take one cell more.
        room = self.grid.size.width - sum(widths) - len(widths) - 2
        room = room if room >= NARROWEST_LABEL else CROWDED_LABEL
        self._label_width = min(room, WIDEST_LABEL, max(map(cell_len, self._labels)))
        self.grid.show(["", *turns], [self._label_width, *widths], len(self._conversations), self._cells)
        self._moved = True

    def _cell(self, run: Run, slot: Slot) -> Cell | None:
        """Worked out again only when something was added to the slot's last message."""
        message = run.outcome(slot)
        if message is None:
            return None
        state = message_state(run, message)
        if message.id not in self._known or self._known[message.id][0] != state:
            self._known[message.id] = (state, slot_cell(run, message))
        return self._known[message.id][1]

    def _cells(self, row: int) -> list[Cell]:
        run, conversation = self._conversations[row]
        cells = [Cell(shortened(self._labels[row], self._label_width))]
        stopped = not run.is_finished(conversation) and run.failure_of(conversation)
        for slot in conversation.slots:
            if self.session.streams(slot):
                cells.append(Cell("▌", "calm"))
                stopped = None
            elif cell := self._cell(run, slot):
                cells.append(cell)
            else:
                cells.append(Cell("!", "bad") if stopped else Cell("·", "muted"))
                stopped = None
        return cells
