"""Past runs, and the ways to start a new one. Whatever is slow to import waits until it is needed."""

from pathlib import Path
from typing import TYPE_CHECKING

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Footer, Static
from textual.worker import get_current_worker

from trapbench.app.signals import RunOpened
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.core.folders import example_folder, run_folders
from trapbench.core.phrase import marked
from trapbench.core.preferences import choose_locale
from trapbench.core.wording import say

if TYPE_CHECKING:
    from trapbench.app.home.overview import Overview
    from trapbench.core.setup import Setup

FIRST_STEPS = marked(
    "Start with the example: three small real models, already scored. Or play the demo, a tiny real model "
    "that needs no key (a download of 270 MB, and a minute or two)."
)


class HomeScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "trapbench plays one fixed Czech scene against language models. Some turns are traps, where a "
        "character can measurably fail. You watch the turns live, and get a table that claims only what the "
        "samples support.\n\n"
        "The list holds the runs in ./transcripts. Enter opens the selected one, or all marked ones as one "
        "table."
    )
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("n", "new", marked("New"), tooltip=marked("Set up a new run")),
        Binding(
            "c",
            "character",
            marked("Character"),
            tooltip=marked("Make or edit a scene with a character of your own"),
        ),
        Binding("r", "resume", marked("Resume"), tooltip=marked("Play what the selected run still lacks")),
        Binding(
            "a", "again", marked("Again"), tooltip=marked("Set up a new run with the selected one's plan")
        ),
        Binding(
            "plus",
            "extend",
            marked("Add"),
            tooltip=marked("Add models, samples or a judge to the selected run"),
        ),
        Binding("space", "mark", marked("Mark"), tooltip=marked("Mark runs, to open them as one table")),
        Binding(
            "d",
            "demo",
            marked("Demo"),
            show=False,
            tooltip=marked("Play a tiny local model, with no key and no server"),
        ),
        Binding(
            "e",
            "example",
            marked("Example"),
            show=False,
            tooltip=marked("Open a finished run of three real models"),
        ),
        # In the language that it leads to, for whoever cannot read the present one.
        Binding("l", "language", marked("Česky"), tooltip=marked("Přepnout aplikaci i zprávy do češtiny")),
        Binding("q", "app.quit", marked("Quit")),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._grid = Grid(id="runs", whole_rows=True).add_class("titled")
        self._welcome = Static(id="welcome")
        self._details = Static()
        self._folders: list[Path] = []
        self._overviews: dict[Path, Overview] = {}
        self._marked: set[Path] = set()

    def compose(self) -> ComposeResult:
        self._grid.border_title = say("Runs")
        yield TitleBar(say("Which model holds its role in Czech?"))
        yield self._welcome
        with Horizontal(classes="buttons", id="starts"):
            yield Button(say("Example (e)"), action="screen.example", compact=True)
            yield Button(say("Demo (d)"), action="screen.demo", compact=True)
            yield Button(say("Your own character (c)"), action="screen.character", compact=True)
            yield Button(say("Set up a run (n)"), action="screen.new", variant="primary", compact=True)
        yield self._grid
        yield VerticalScroll(self._details, id="details", classes="titled")
        yield Footer(compact=True, show_command_palette=False)

    def on_screen_resume(self) -> None:
        self._folders = [folder for folder in run_folders() if folder.resolve() != example_folder().resolve()]
        self._marked &= set(self._folders)
        welcome = say.later(self.EXPLANATION).partition("\n\n")[0]
        self._welcome.update(welcome if self._folders else f"{welcome}\n\n{say.later(FIRST_STEPS)}")
        self.set_class(not self._folders, "-first-start")
        self._show_runs()
        self.refresh_bindings()
        (self._grid if self._folders else self.query(Button).first()).focus()
        if self._folders:
            self.call_after_refresh(self._read_runs)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_runs)

    @work(thread=True, exclusive=True)
    def _read_runs(self) -> None:
        from trapbench.app.home.overview import overview

        for folder in self._folders:
            if get_current_worker().is_cancelled or not self.is_current:
                return
            self._overviews[folder] = overview(folder)
            self.post_message(Grid.Moved(self._grid))

    @on(Grid.Moved)
    def _show_runs(self) -> None:
        rows = []
        for folder in self._folders:
            seen = self._overviews.get(folder)
            state = Cell(seen.state, "good" if seen.is_finished else "half") if seen else Cell("…")
            rows.append(
                [
                    Cell(f"✓ {folder.name}" if folder in self._marked else folder.name),
                    state,
                    Cell(seen.headline if seen else ""),
                ]
            )
        self._grid.show_rows([say("Run"), say("State"), say("Headline")], rows)
        seen = self._overviews.get(self._folders[self._grid.row]) if self._folders else None
        self._details.update(literal("\n• ".join(seen.details) if seen else ""))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._folders) or action not in ("resume", "again", "extend", "mark")

    def _open(self, folders: list[Path], action: str = "") -> None:
        from trapbench.app.session import Session
        from trapbench.store.folder import open_runs

        with self.errors_shown():
            self.app.post_message(RunOpened(Session(open_runs(folders)), action))

    @on(Grid.Chosen)
    def _open_chosen(self) -> None:
        self._open([f for f in self._folders if f in self._marked] or [self._folders[self._grid.row]])

    def action_language(self) -> None:
        choose_locale("en" if say.locale == "cs" else "cs")
        self.app.switch_screen(HomeScreen())

    def action_example(self) -> None:
        self._open([example_folder()])

    def action_mark(self) -> None:
        self._marked ^= {self._folders[self._grid.row]}
        self._grid.action_move(1, 0)

    def action_resume(self) -> None:
        self._open([self._folders[self._grid.row]], "resume")

    def action_extend(self) -> None:
        self._open([self._folders[self._grid.row]], "extend")

    @work(exclusive=True, group="character")
    async def action_character(self) -> None:
        from trapbench.app.editor.start import CharacterStart

        await CharacterStart(self).run()

    def action_demo(self) -> None:
        from trapbench.app.starting import start_run
        from trapbench.files.starters import demo_setup

        with self.errors_shown():
            start_run(self, demo_setup(), "demo", demo=True)

    def action_new(self, like: "Setup | None" = None) -> None:
        from trapbench.app.setup.screen import SetupScreen
        from trapbench.app.starting import start_run

        async def start(setup: "Setup", run_code: bool) -> None:
            start_run(self, setup, next(iter(setup.scenes)), run_code=run_code)

        self.app.push_screen(SetupScreen(start, like=like))

    def action_again(self) -> None:
        from trapbench.store.folder import open_run

        with self.errors_shown():
            self.action_new(open_run(self._folders[self._grid.row]).setup)
