"""The app: it owns the open run, and offers help, themes and the command palette on every screen."""

import contextlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual import on
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from trapbench.app.signals import RunClosed, RunOpened
from trapbench.app.widgets.screen import own_bindings
from trapbench.core.folders import cache_folder

if TYPE_CHECKING:
    from trapbench.app.session import Session


class TrapbenchApp(App[None]):
    TITLE = "trapbench"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    BINDINGS = [
        Binding("f1", "help", "Help", key_display="F1", priority=True),
        Binding("question_mark", "help", "Help", show=False),
        Binding("ctrl+c", "quit", "Quit", show=False),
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

    def on_mount(self) -> None:
        remembered = cache_folder() / "theme.txt"
        with contextlib.suppress(OSError, ValueError):
            if (theme := remembered.read_text(encoding="utf-8")) in self.available_themes:
                self.theme = theme
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember_theme(theme.name))
        if self.session:
            self._open_run(RunOpened(self.session))
        else:
            self._show_home()

    def _remember_theme(self, name: str) -> None:
        with contextlib.suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            (cache_folder() / "theme.txt").write_text(name, encoding="utf-8")

    @on(RunOpened)
    def _open_run(self, opened: RunOpened) -> None:
        from trapbench.app.run.screen import RunScreen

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

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for binding in own_bindings(screen):
            if binding.tooltip:
                title = f"{binding.description} ({self.get_key_display(binding)})"
                yield SystemCommand(title, binding.tooltip, partial(screen.run_action, binding.action))
        yield SystemCommand("Help (F1)", "Explain this screen and list its keys", self.action_help)
        yield from (command for command in super().get_system_commands(screen) if command.title != "Keys")
