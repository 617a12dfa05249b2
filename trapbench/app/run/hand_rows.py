"""Starting a row that is pasted in, or imported from a saved chat."""

from collections.abc import Callable

from trapbench.app.run.paste import REMINDER, PasteScreen
from trapbench.app.session import Session
from trapbench.app.widgets.form import Entry, Field, FormDialog, Switch
from trapbench.app.widgets.screen import BaseScreen
from trapbench.chats.matching import match_chat
from trapbench.chats.reading import read_chats
from trapbench.core.errors import InputError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.setup import Conversation
from trapbench.files.reading import expand_home
from trapbench.runs.import_chat import add_chat, check_match
from trapbench.runs.paste import free_conversation, hand_spec


def _naming(selected: Conversation) -> list[Entry]:
    spec = selected.configuration.spec
    name = spec.display_name if spec.provider == "hand" else ""
    return [
        Entry("name", "Name", name, "such as ChatGPT; the same name adds a sample"),
        Entry("tier", "Tier", "", "optional"),
    ]


def _spec(answers: FormDialog) -> ModelSpec:
    if not answers.text("name"):
        raise InputError("Give the row a name.")
    return hand_spec(answers.text("name"), answers.text("tier") or None)


def play_by_hand(
    screen: BaseScreen[None], session: Session, selected: Conversation, score: Callable[[], None]
) -> None:
    """Go on with the selected conversation if it is an unfinished one by hand, or else start one."""
    own = selected.configuration
    if not own.scene.turns:
        raise InputError("This scene needs tools, so it cannot be played in a chat window.")
    if own.spec.provider == "hand" and not session.run.is_finished(selected):
        screen.app.push_screen(PasteScreen(session, selected, score))
        return
    started: list[str] = []

    async def start(answers: FormDialog) -> None:
        started.append(
            await session.do(free_conversation, _spec(answers), own.scene.id, own.prompt, selected.thread)
        )

    def show(accepted: bool | None) -> None:
        if accepted:
            screen.app.push_screen(PasteScreen(session, session.run.conversation(started[-1]), score))

    screen.app.push_screen(FormDialog("A row by hand", REMINDER, _naming(selected), "Start", start), show)


def import_dialog(
    screen: BaseScreen[None], session: Session, selected: Conversation, score: Callable[[], None]
) -> FormDialog:
    scene = selected.configuration.scene

    async def take(answers: FormDialog) -> None:
        spec, path = _spec(answers), expand_home(answers.text("file").strip("'\""))
        remarks: list[str] = []
        match = match_chat(read_chats(path, warn=remarks.append), scene, None, answers.text("title") or None)
        check_match(match, scene, path.name, partial=answers.is_on("partial"))
        remarks += [*match.problems, *await session.do(add_chat, match, spec, scene), *match.notes]
        screen.tell(
            "\n".join([f"Replies imported: {len(match.replies)}.", *remarks]), warning=bool(match.problems)
        )
        score()

    fields: list[Field] = [
        Entry("file", "File"),
        *_naming(selected),
        Entry("title", "Chat's title", "", "only if the file has several that fit"),
        Switch("partial", "Partial: take it up to where it departs from the scene"),
    ]
    text = "OpenAI-style messages, a ChatGPT or Claude export, or a SillyTavern or LM Studio chat."
    return FormDialog("Import a chat", text, fields, "Import", take)
