"""One turn, read across all configurations side by side."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Grid as Tiles
from textual.widgets import Footer, Static

from trapbench.analysis.results import Group
from trapbench.app.session import Session
from trapbench.app.widgets.page import Place
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar, literal
from trapbench.app.widgets.transcript import STAR_KEY, TranscriptView, star
from trapbench.core.phrase import marked
from trapbench.core.wording import say

TILE_WIDTH, TILE_HEIGHT = 39, 16


class CompareScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Each configuration's reply to one turn, in one sample. Tab moves to a reply to scroll or star it."
    )
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("left", "turn(-1)", marked("Before"), priority=True, tooltip=marked("The turn before")),
        Binding("right", "turn(1)", marked("After"), priority=True, tooltip=marked("The turn after")),
        Binding("s", "sample", marked("Sample"), tooltip=marked("The same turn in the next sample")),
        Binding("space", "page", marked("More rows"), tooltip=marked("The configurations that did not fit")),
        STAR_KEY,
        BACK,
    ]

    def __init__(self, session: Session, group: Group, turn: str, sample: int) -> None:
        super().__init__()
        self._session, self._group = session, group
        self._turns = list(group.keyed.scene.turn_by_id or group.layout.turns_before)
        self._turn, self._sample, self._page = self._turns.index(turn), sample - 1, 0
        self._title = TitleBar()
        self._question = Static(classes="banner")
        self._tiles = Tiles(id="tiles")
        self._shown: list[TranscriptView] = []

    def compose(self) -> ComposeResult:
        yield from (self._title, self._question, self._tiles, Footer(compact=True))

    async def on_resize(self) -> None:
        count = len(self._group.rows)
        columns = max(1, min(count, self.size.width // TILE_WIDTH))
        lines = max(1, min(-(-count // columns), (self.size.height - 4) // TILE_HEIGHT))
        self._tiles.styles.grid_size_columns, self._tiles.styles.grid_size_rows = columns, lines
        await self._tiles.remove_children()
        self._shown = [TranscriptView().add_class("titled") for _ in range(min(count, columns * lines))]
        await self._tiles.mount_all(self._shown)
        self._show()
        self.refresh_bindings()

    def _show(self) -> None:
        scene, turn, rows = self._group.keyed.scene, self._turns[self._turn], self._group.rows
        pages = -(-len(rows) // len(self._shown))
        self._page %= pages
        title = say("{turn} across configurations, sample {sample}", turn=turn, sample=self._sample + 1)
        self._title.show(
            say("{title}, page {page} of {pages}", title=title, page=self._page + 1, pages=pages)
            if pages > 1
            else title
        )
        question = scene.turn_by_id.get(turn)
        self._question.update(literal(question.text if question else say("Task {task}", task=turn)))
        for place, tile in enumerate(self._shown, self._page * len(self._shown)):
            tile.visible = place < len(rows)
            if not tile.visible:
                continue
            sample = rows[place].samples[self._sample % len(rows[place].samples)]
            messages = sample.run.in_slot(sample.configuration.slot(sample.number, turn))
            replies = messages[1:] if question else messages
            tile.border_title = literal(f"{rows[place].label} #{sample.number}")
            tile.show_messages(sample.run, replies, ending="" if replies else say("Not played."))
            tile.go_to(replies[0].id if replies else Place.END)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "page" or len(self._shown) < len(self._group.rows)

    def action_turn(self, direction: int) -> None:
        self._turn = (self._turn + direction) % len(self._turns)
        self._show()

    def action_sample(self) -> None:
        self._sample = (self._sample + 1) % max(len(row.samples) for row in self._group.rows)
        self._show()

    async def action_star(self) -> None:
        if not isinstance(self.focused, TranscriptView):
            self.tell(say("Choose a reply first, with Tab."))
            return
        await star(self, self._session, self.focused)
        # Writing to a run reads it again.
        labels, table = [row.label for row in self._group.rows], self._group.table
        fresh = {row.label: row for row in self._session.results.rows if row.configuration.table == table}
        self._group = replace(self._group, rows=[fresh[label] for label in labels])
        self._show()

    def action_page(self) -> None:
        self._page += 1
        self._show()
