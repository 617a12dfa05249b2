"""The fields of the set-up screen that say what is played, and how often."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.message import Message
from textual.widgets import Button, Input, Select

from trapbench.app.setup.draft import Draft, scene_names
from trapbench.app.widgets.form import TickBox, labelled
from trapbench.app.widgets.screen import literal
from trapbench.core.errors import InputError
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.files.scenes import built_in_scenes, read_scene

LIST_FIELDS = ("tasks", "languages", "padding")
OPTIONAL_FIELDS = {
    "padding": (marked("Padding"), marked("neutral turns that test a long memory, such as 0, 30, 100")),
    "data": (marked("Data"), marked("the folder with db.json, tasks.json and policy.md")),
    "languages": (marked("Languages"), marked("cs, or cs, en")),
    "tasks": (marked("Tasks"), marked("all, or ids such as 0, 1, 2")),
}


def _scene_options() -> list[tuple[str, ...]]:
    """Each scene by itself, and then each with its twin."""
    scenes = [read_scene(path)[0] for path in built_in_scenes().values()]
    return [*((name,) for name in scene_names()), *((s.twin_of, s.id) for s in scenes if s.twin_of)]


class PlanFields(VerticalGroup):
    class Changed(Message):
        def __init__(self, problem: str = "") -> None:
            super().__init__()
            self.problem = problem

    def __init__(self, draft: Draft, *, fixed_scene: bool) -> None:
        super().__init__()
        self._draft = draft
        self._scenes = tuple(draft.scenes)
        options = dict.fromkeys([self._scenes] if fixed_scene else [self._scenes, *_scene_options()])
        self._scene = Select([(literal(" + ".join(o)), o) for o in options], allow_blank=False, compact=True)
        self._scene.disabled = fixed_scene
        self._prompt: Select[tuple[str, ...]] = Select(
            self._prompt_options(), allow_blank=False, compact=True
        )
        self.run_code = TickBox(say("Run the code that models write, to check it. This is no sandbox."))

    def _input(self, name: str, hint: str) -> Input:
        value: Any = self._draft.settings.get(name, "")
        return Input(
            ", ".join(map(str, value)) if name in LIST_FIELDS else str(value),
            hint,
            name=name,
            compact=True,
            id=name,
        )

    def compose(self) -> ComposeResult:
        yield labelled(
            say("Scene"), self._scene, Button(say("Read it"), action="screen.read_scene", compact=True)
        )
        yield labelled(say("Prompt"), self._prompt)
        yield labelled(say("Samples"), self._input("samples", ""))
        yield labelled(say("Budget"), self._input("budget", say("US dollars; optional")))
        for name, (label, hint) in OPTIONAL_FIELDS.items():
            yield labelled(say.later(label), self._input(name, say.later(hint)), id=f"field-{name}")
        yield self.run_code

    def on_mount(self) -> None:
        self._fit_the_scene()

    def _prompt_options(self) -> list[tuple[str, tuple[str, ...]]]:
        prompts = tuple(next(iter(self._draft.scenes.values())).scene.prompts)
        chosen = tuple(self._draft.settings.get("prompt") or prompts[:1])
        options = dict.fromkeys([chosen, *((name,) for name in prompts), prompts])
        return [(" + ".join(map(say.text, option)).replace("[", r"\["), option) for option in options]

    def _fit_the_scene(self) -> None:
        scenes = list(self._draft.scenes.values())
        self.query_one("#samples", Input).placeholder = str(scenes[0].scene.samples)
        for name in OPTIONAL_FIELDS:
            self.query_one(f"#field-{name}").display = name in self._draft.plan_fields
        self.run_code.display = any(trap.code for keyed in scenes for trap in keyed.key.traps)

    @on(Select.Changed)
    def _choose(self, event: Select.Changed) -> None:
        if not isinstance(event.value, tuple):
            return
        if event.select is self._prompt:
            self._draft.settings["prompt"] = event.value
        elif event.value != self._scenes:
            try:
                self._draft.choose_scenes(list(event.value))
            except InputError as error:
                self._scene.value = self._scenes
                self.post_message(self.Changed(str(error)))
                return
            self._scenes = event.value
            for stale in ("prompt", "data_digest"):
                self._draft.settings.pop(stale, None)
            self._prompt.set_options(self._prompt_options())
            self._fit_the_scene()
        self.post_message(self.Changed())

    @on(Input.Changed)
    def _fill_in(self, event: Input.Changed) -> None:
        name, text = event.input.name or "", event.value.strip()
        items = tuple(item for item in text.replace(",", " ").split() if item.lower() != "all")
        self._draft.settings[name] = items if name in LIST_FIELDS else text
        self.post_message(self.Changed())
