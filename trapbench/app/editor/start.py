"""The way from the home screen to a scene of one's own."""

from pathlib import Path
from typing import Any

from trapbench.app.editor.screen import EditorScreen
from trapbench.app.setup.model_form import model_form
from trapbench.app.setup.picker import ModelPicker
from trapbench.app.widgets.form import Choice, Entry, Field, FormDialog, Passage, Switch
from trapbench.app.widgets.screen import BaseScreen
from trapbench.authoring.character import DEFAULT_PLAYER, Character, Sources, read_character
from trapbench.authoring.drafting import draft_traps
from trapbench.authoring.own_scene import OwnScene, own_scene_paths
from trapbench.authoring.recipes import Draft, compose
from trapbench.core.plan import PlayerSpec
from trapbench.core.wording import say
from trapbench.files.plans import with_absolute_path
from trapbench.files.reading import expand_home
from trapbench.files.starters import new_scene_paths, scene_id_from, write_scene_files


def _fields() -> list[Field]:
    genders = [(say("Not said, and so not checked"), ""), (say("Male"), "male"), (say("Female"), "female")]
    return [
        Entry("name", say("Scene's name"), hint=say("such as eliska")),
        Entry("card", say("Card"), hint=say("a PNG, JSON or CHARX file")),
        Passage(
            "about", say("Or describe it"), hint=say("Who it is, what it wants, and where you meet."), lines=3
        ),
        Entry("chat", say("Saved chat"), hint=say("optional: a file that becomes the opening")),
        Entry("title", say("Chat's title"), hint=say("only if that file holds several")),
        Entry("character", say("Its name"), hint=say("if the card does not give it")),
        Choice("character_gender", say("Its gender"), genders),
        Entry("player", say("Your name"), hint=DEFAULT_PLAYER),
        Choice("player_gender", say("Your gender"), genders),
        Choice(
            "speech",
            say("You speak"),
            [
                (say("Czech, ty or vy as the opening does"), "cs"),
                (say("Czech, ty"), "cs ty"),
                (say("Czech, vy"), "cs vy"),
                (say("English"), "en"),
            ],
        ),
        Switch("draft", say("Have a model draft traps that fit the character")),
    ]


def _sources(form: FormDialog) -> Sources:
    def path(name: str) -> Path | None:
        """A file that is dragged into a terminal comes in quotes."""
        return expand_home(written) if (written := form.text(name).strip("'\"")) else None

    lang, _, address = form.text("speech").partition(" ")
    speech: dict[str, Any] = {"lang": lang, "address": address or None}
    speech |= {name: form.text(name) or None for name in ("character_gender", "player_gender")}
    return Sources(
        path("card"),
        form.text("about"),
        path("chat"),
        form.text("title") or None,
        form.text("character"),
        form.text("player"),
        **speech,
    )


class CharacterStart:
    def __init__(self, home: BaseScreen[Any]) -> None:
        self._home, self._app = home, home.app

    async def run(self) -> None:
        """From a worker only."""
        options = [
            *((say("Edit {path}", path=path.as_posix()), str(path)) for path in own_scene_paths()),
            (say("A new character"), ""),
        ]
        chosen: list[str] = []
        form = FormDialog(
            say("Your own character"),
            say("Space opens the list."),
            [Choice("scene", say("Scene"), options[::-1])],
            say("Go on"),
            lambda answers: chosen.append(answers.text("scene")),
        )
        if len(options) > 1 and not await self._app.push_screen_wait(form):
            return
        with self._home.errors_shown():
            if any(chosen):
                self._app.push_screen(EditorScreen(OwnScene(Path(chosen[0]))))
            else:
                await self._make_new()

    async def _make_new(self) -> None:
        made: list[tuple[str, Character, bool]] = []

        def read(form: FormDialog) -> None:
            new_scene_paths(Path(), scene_id := scene_id_from(form.text("name")))
            made.append((scene_id, read_character(scene_id, _sources(form)), form.is_on("draft")))

        text = say("You get ten turns with traps, to read and change.")
        if not await self._app.push_screen_wait(
            FormDialog(say("A new character"), text, _fields(), say("Make the scene"), read)
        ):
            return
        scene_id, character, wants_draft = made[0]
        script = compose(scene_id, character, await self._draft(character) if wants_draft else None)
        script.keyed(new_scene_paths(Path(), scene_id)[1])
        paths = write_scene_files(Path(), scene_id, *script.texts())
        self._app.push_screen(EditorScreen(OwnScene(paths[0]), character.remarks))

    async def _draft(self, character: Character) -> Draft | None:
        """None if the user gives up or the model fails. What was typed is then not lost."""
        title, chosen = say("The model that drafts the traps"), list[PlayerSpec]()
        if table := await self._app.push_screen_wait(ModelPicker(title)):
            await self._app.push_screen_wait(model_form(title, PlayerSpec, table, chosen.append))
        for spec in chosen:
            self._home.tell(
                say("{model} is drafting. The scene opens when it is done.", model=spec.display_name)
            )
            with self._home.errors_shown():
                return await draft_traps(character, with_absolute_path(spec, Path()), self._home.tell)
        character.remarks.append(say("There is no draft, so these are the traps that fit any character."))
        return None
