"""A scene of one's own, turn by turn. Every change is checked and saved at once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer, Static

from trapbench.app.editor.forms import kind_choice, kind_form, prompt_form, turn_form
from trapbench.app.setup.model_form import model_form
from trapbench.app.setup.picker import ModelPicker
from trapbench.app.setup.screen import SceneScreen, SetupScreen
from trapbench.app.starting import start_run
from trapbench.app.widgets.form import confirm
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BACK, BaseScreen, TitleBar, literal
from trapbench.authoring.own_scene import OwnScene
from trapbench.authoring.script import Script
from trapbench.core.errors import InputError
from trapbench.core.key import Trap
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.plan import Plan
from trapbench.core.setup import Setup
from trapbench.core.wording import say
from trapbench.files.plans import set_up
from trapbench.report.document import Block, Quote
from trapbench.report.sections.appendix import trap_blocks


class EditorScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "You say these lines in order, whatever the model answers, so each must fit any reply. A turn with a "
        "trap is scored; the others set the scene or plant a fact. Enter changes the selected one.\n\n"
        "Every change is saved at once, in scenes/ and keys/. Runs that were played keep their own copy."
    )
    AUTO_FOCUS = "#script"
    BINDINGS = [
        Binding(
            "a", "add", marked("Add"), tooltip=marked("Add a turn below this one, with or without a trap")
        ),
        Binding(
            "l", "library", marked("Library"), tooltip=marked("Add a trap of a ready kind below this turn")
        ),
        Binding("shift+up,K", "move(-1)", marked("Up"), key_display="K", tooltip=marked("Move the turn up")),
        Binding(
            "shift+down,J", "move(1)", marked("Down"), key_display="J", tooltip=marked("Move the turn down")
        ),
        Binding(
            "delete,d",
            "remove",
            marked("Remove"),
            key_display="d",
            show=False,
            tooltip=marked("Remove the turn and its trap"),
        ),
        Binding(
            "p", "prompt", marked("Prompt"), tooltip=marked("Change the character's prompt and greeting")
        ),
        Binding("r", "read", marked("Read"), show=False, tooltip=marked("Read the whole scene with its key")),
        Binding("t", "try_out", marked("Try"), tooltip=marked("Play it once on one model")),
        Binding("n", "set_up", marked("Full run"), tooltip=marked("Set up a run of this scene")),
        BACK,
    ]

    def __init__(self, own: OwnScene, remarks: Sequence[str] = ()) -> None:
        super().__init__()
        self._own, self._remarks = own, remarks
        self._grid = Grid(id="script", whole_rows=True).add_class("titled")
        self._page = Page().add_class("titled")
        self._title = TitleBar()
        self._rows: list[tuple[int, Trap | None]] = []
        """The place of each row's turn, and its trap. A turn with two traps has two rows."""
        self._tried: dict[str, object] | None = None

    def compose(self) -> ComposeResult:
        self._grid.border_title = say("Enter changes a turn, d removes it, r reads the whole")
        yield self._title
        if self._remarks:
            yield Static(literal(" ".join(self._remarks)), classes="banner")
        yield from (self._grid, self._page, Footer(compact=True, show_command_palette=False))

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    def _show(self, place: int | None = None) -> None:
        scene, traps = self._own.keyed.scene, self._own.keyed.key.traps
        self._rows = [
            (at, trap)
            for at, turn in enumerate(scene.turns)
            for trap in list[Trap | None](trap for trap in traps if trap.turn == turn.id) or [None]
        ]
        rows = []
        for at, trap in self._rows:
            turn = scene.turns[at]
            planted = ", ".join(each.id for each in traps if each.plant == turn.id)
            role = (
                Cell(say.text(trap.name), "calm")
                if trap
                else Cell(planted and say("for {traps}", traps=planted), "muted")
            )
            rows.append([Cell(turn.id), role, Cell(turn.text)])
        self._grid.show_rows([say("Turn"), say("Trap"), say("My line")], rows, widest=24)
        self._title.show(
            say(
                "{path}: {turns} turns, {traps} traps",
                path=self._own.path.as_posix(),
                turns=len(scene.turns),
                traps=len(traps),
            )
        )
        if place is not None:
            places = [at for at, _ in self._rows]
            self._grid.move_to(places.index(min(max(place, 0), places[-1])), 0)
        self._show_turn()

    @property
    def _selected(self) -> tuple[int, Trap | None]:
        return self._rows[min(self._grid.row, len(self._rows) - 1)]

    @on(Grid.Moved)
    def _show_turn(self) -> None:
        place, trap = self._selected
        turn = self._own.keyed.scene.turns[place]
        blocks: list[Block] = [Quote(turn.text), *(trap_blocks(trap, say) if trap else ())]
        self._page.border_title = literal(turn.id)
        self._page.show_blocks(blocks)

    def _saver(self, place: int) -> Callable[[Callable[[Script], None]], None]:
        def save(edit: Callable[[Script], None]) -> None:
            try:
                for copy in self._own.change(edit):
                    self.tell(
                        say(
                            "The file's comments and layout cannot be kept, so it was copied to {copy}.",
                            copy=copy,
                        )
                    )
            except InputError:
                self._show()
                raise
            self._show(place)

        return save

    @on(Grid.Chosen)
    def _change(self) -> None:
        place, trap = self._selected
        self.app.push_screen(turn_form(self._own.script, place, trap, self._saver(place), is_new=False))

    def action_add(self) -> None:
        place = self._selected[0] + 1
        self.app.push_screen(turn_form(self._own.script, place, None, self._saver(place), is_new=True))

    @work
    async def action_library(self) -> None:
        place, chosen = self._selected[0] + 1, list[str]()
        if await self.app.push_screen_wait(kind_choice(chosen.append)):
            self.app.push_screen(kind_form(self._own.script, chosen[0], place, self._saver(place)))

    def action_move(self, by: int) -> None:
        place = self._selected[0]
        with self.errors_shown():
            self._saver(place + by)(lambda script: script.move(place, by))

    @work
    async def action_remove(self) -> None:
        place = self._selected[0]
        turn = self._own.keyed.scene.turns[place]
        if await confirm(self, say("Remove {turn}?", turn=turn.id), turn.text, say("Remove")):
            with self.errors_shown():
                self._saver(place)(lambda script: script.remove_turn(script.turns[place]))

    def action_prompt(self) -> None:
        self.app.push_screen(prompt_form(self._own.script, self._saver(self._selected[0])))

    def action_read(self) -> None:
        self.app.push_screen(SceneScreen(self._own.keyed))

    @work
    async def action_try_out(self) -> None:
        """The model is asked for once, and then only shown for a change."""
        title, chosen = say("Try it once on"), list[ModelSpec]()
        table = self._tried or await self.app.push_screen_wait(ModelPicker(title))
        if table:
            await self.app.push_screen_wait(model_form(title, ModelSpec, table, chosen.append))
        if chosen:
            self._tried = chosen[0].model_dump(exclude_defaults=True)
            plan = Plan(scene=(self._own.path.as_posix(),), samples=1, models=(chosen[0],))
            with self.errors_shown():
                start_run(self, set_up(plan, Path(), "the trial"), f"{self._own.keyed.scene.id}-trial")

    def action_set_up(self) -> None:
        async def start(setup: Setup, run_code: bool) -> None:
            start_run(self, setup, next(iter(setup.scenes)), run_code=run_code)

        with self.errors_shown():
            self.app.push_screen(SetupScreen(start, scene=self._own.path.as_posix()))
