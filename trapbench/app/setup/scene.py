"""A scene to read, with its key."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Footer

from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BaseScreen, TitleBar
from trapbench.core.setup import KeyedScene
from trapbench.core.wording import ENGLISH
from trapbench.report.document import Block, Paragraph
from trapbench.report.sections.appendix import scene_and_key_blocks


def scene_blocks(keyed: KeyedScene) -> list[Block]:
    return [
        Paragraph(keyed.scene.description),
        *scene_and_key_blocks(keyed, list(keyed.scene.prompts), ENGLISH),
    ]


class SceneScreen(BaseScreen[None]):
    EXPLANATION = (
        "The scene's prompts and turns word for word. Under each trap's turn stands what earns each score."
    )
    BINDINGS = [Binding("escape", "dismiss", "Back")]

    def __init__(self, keyed: KeyedScene) -> None:
        super().__init__()
        self._stage = keyed

    def compose(self) -> ComposeResult:
        scene, page = self._stage.scene, Page().add_class("titled")
        page.show_blocks(scene_blocks(self._stage))
        yield from (TitleBar(scene.title or scene.id), page, Footer(compact=True))
