"""The app: it owns the open run, and offers help, themes and the command palette on every screen."""

import contextlib
import sys
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from trapbench.app.widgets.screen import own_bindings
from trapbench.core.folders import cache_folder

if TYPE_CHECKING:
    from trapbench.app.session import Session

EXIT_STATUS = {"done": 0, "failed": 1, "stopped": 130}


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
        self._status = 0

    def run_to_status(self) -> int:
        # The threads that read keys and write the screen wait this long for their turn, each time.
        sys.setswitchinterval(0.001)
        self.run()
        return self.return_code or self._status

    def on_mount(self) -> None:
        remembered = cache_folder() / "theme.txt"
        with contextlib.suppress(OSError, ValueError):
            if (theme := remembered.read_text(encoding="utf-8")) in self.available_themes:
                self.theme = theme
        self.theme_changed_signal.subscribe(self, lambda theme: self._remember_theme(theme.name))
        if self.session:
            self.open_session(self.session)
        else:
            self._show_home()

    async def on_event(self, event: events.Event) -> None:
        if self.session and isinstance(event, events.Key):
            self.session.give_way()
        await super().on_event(event)

    def _remember_theme(self, name: str) -> None:
        with contextlib.suppress(OSError):
            cache_folder().mkdir(parents=True, exist_ok=True)
            (cache_folder() / "theme.txt").write_text(name, encoding="utf-8")

    def open_session(self, session: "Session") -> None:
        from trapbench.app.run.screen import RunScreen

        self.session = session
        self.push_screen(RunScreen(session))

    def _show_home(self) -> None:
        from trapbench.app.home.screen import HomeScreen

        self.push_screen(HomeScreen())

    async def go_home(self) -> None:
        """From a run's screen. An app that started with that run has no home screen yet."""
        await self.close_session()
        self.pop_screen()
        if len(self.screen_stack) == 1:
            self._show_home()

    async def close_session(self) -> None:
        """Stop what is being played. All that was finished is on disk already."""
        if session := self.session:
            self.session = None
            await session.close()
            self._status = EXIT_STATUS[session.ending]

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
