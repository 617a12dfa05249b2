"""The app: it owns the open run, and offers help, themes and the command palette on every screen."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import on
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.command import CommandPalette
from textual.screen import Screen

from trapbench.app.signals import RunClosed, RunOpened
from trapbench.app.widgets.screen import own_bindings
from trapbench.core.phrase import marked
from trapbench.core.preferences import remember, remembered
from trapbench.core.wording import say

if TYPE_CHECKING:
    from trapbench.app.session import Session

TEXTUALS_WORDS = (
    *(marked("palette"), marked("Open the command palette"), marked("space")),
    *(marked("Theme"), marked("Change the current theme")),
    *(marked("Quit"), marked("Quit the application as soon as possible")),
    *(marked("Maximize"), marked("Maximize the focused widget")),
    *(marked("Minimize"), marked("Minimize the widget and restore to normal size")),
    *(marked("Screenshot"), marked("Save an SVG 'screenshot' of the current screen")),
)
"""What Textual puts in the footer and the palette. Naming them here keeps them in the catalog."""


class TrapbenchApp(App[None]):
    TITLE = "trapbench"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    BINDINGS = [
        Binding("f1", "help", marked("Help"), key_display="F1", priority=True),
        Binding("question_mark", "help", marked("Help"), show=False),
        Binding("ctrl+c", "quit", marked("Quit"), show=False),
    ]

    def __init__(self, session: "Session | None" = None) -> None:
        super().__init__()
        self.session = session
        self._own_run = session.run.folder.resolve() if session and session.first_work else None
        self._statuses: dict[Path, int] = {}

    @property
    def status(self) -> int:
        """That of the run which the command plays; with none, the worst of those that were played."""
        if self._own_run:
            return self._statuses[self._own_run]
        return max(self._statuses.values(), default=0)

    def run_to_status(self) -> int:
        self.run()
        return self.return_code or self.status

    async def on_mount(self) -> None:
        if (theme := remembered("theme")) in self.available_themes:
            self.theme = theme
        self.theme_changed_signal.subscribe(self, lambda theme: remember("theme", theme.name))
        if self.session:
            await self._open_run(RunOpened(self.session))
        else:
            self._show_home()

    @on(RunOpened)
    async def _open_run(self, opened: RunOpened) -> None:
        from trapbench.app.run.screen import RunScreen

        if self.session and self.session is opened.replaces:
            await self.close_session()
            while any(isinstance(screen, RunScreen) for screen in self.screen_stack):
                await self.pop_screen()
        if self.session not in (None, opened.session):  # its key was pressed twice
            return
        self.session = opened.session
        self.push_screen(screen := RunScreen(opened.session))
        if opened.action:
            screen.call_after_refresh(screen.run_action, opened.action)

    def _show_home(self) -> None:
        from trapbench.app.home.screen import HomeScreen

        self.push_screen(HomeScreen())

    @on(RunClosed)
    async def _go_home(self) -> None:
        """An app that started with that run has no home screen yet."""
        if self.session is None:  # Esc was pressed again while the run was closing
            return
        await self.close_session()
        self.pop_screen()
        if len(self.screen_stack) == 1:
            self._show_home()

    async def close_session(self) -> None:
        """Stop what is being played. All that was finished is on disk already."""
        if session := self.session:
            self.session = None
            await session.close()
            if session.status is not None:
                self._statuses[session.run.folder.resolve()] = session.status

    async def action_quit(self) -> None:
        await self.close_session()
        self.exit()

    async def on_unmount(self) -> None:
        await self.close_session()

    def action_help(self) -> None:
        from trapbench.app.widgets.help import HelpDialog

        if isinstance(self.screen, HelpDialog):
            self.pop_screen()
        else:
            self.push_screen(HelpDialog(self.screen))

    def get_key_display(self, binding: Binding) -> str:
        return say.later(super().get_key_display(binding))

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, CommandPalette):
            self.push_screen(CommandPalette(placeholder=say("Search for commands…"), id="--command-palette"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for binding in own_bindings(screen):
            if binding.tooltip:
                title = f"{binding.description} ({self.get_key_display(binding)})"
                yield SystemCommand(title, binding.tooltip, partial(screen.run_action, binding.action))
        yield SystemCommand(say("Help (F1)"), say("Explain this screen and list its keys"), self.action_help)
        for command in super().get_system_commands(screen):
            if command.title != "Keys":
                yield command._replace(title=say.later(command.title), help=say.later(command.help))
