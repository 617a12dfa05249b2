"""Setting up a run, or adding to one."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Footer, Static

from trapbench.app.setup.advice import advice, forecast
from trapbench.app.setup.draft import Draft
from trapbench.app.setup.model_form import model_form
from trapbench.app.setup.picker import ModelPicker
from trapbench.app.setup.plan_fields import PlanFields
from trapbench.app.widgets.form import Entry, FormDialog, confirm, labelled
from trapbench.app.widgets.grid import Cell, Grid
from trapbench.app.widgets.page import Page
from trapbench.app.widgets.screen import BaseScreen, TitleBar, literal
from trapbench.core.errors import InputError, ModelError
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.plan import JudgeSpec, PlayerSpec
from trapbench.core.records import Facts
from trapbench.core.setup import KeyedScene, Setup
from trapbench.core.text import printable
from trapbench.core.wording import say
from trapbench.engine.unscorable import unscorable_sentence, unscorable_traps
from trapbench.engine.worlds import with_data_pinned
from trapbench.files.plans import check_can_begin, with_absolute_path
from trapbench.files.reading import expand_home
from trapbench.files.starters import default_scene
from trapbench.files.writing import unused_path
from trapbench.report.document import Block, Paragraph
from trapbench.report.sections.appendix import scene_and_key_blocks
from trapbench.runs.doctor import facts_of, without_price
from trapbench.store.run import Run


def scene_blocks(keyed: KeyedScene) -> list[Block]:
    return [
        Paragraph(say.text(keyed.scene.description)),
        *scene_and_key_blocks(keyed, list(keyed.scene.prompts), say),
    ]


class SceneScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "The scene's prompts and turns word for word. Under each trap's turn stands what earns each score."
    )
    BINDINGS = [Binding("escape", "dismiss", marked("Back"))]

    def __init__(self, keyed: KeyedScene) -> None:
        super().__init__()
        self._keyed = keyed

    def compose(self) -> ComposeResult:
        scene, page = self._keyed.scene, Page().add_class("titled")
        page.show_blocks(scene_blocks(self._keyed))
        yield from (TitleBar(say.text(scene.title) or scene.id), page, Footer(compact=True))


class SetupScreen(BaseScreen[None]):
    EXPLANATION = marked(
        "Choose a scene, then add models from small to large: the result is a curve, not a pair. Give "
        "models of one class the same tier. Enter on a model changes it.\n\n"
        "The free prompt shows a model's nature, the bound one its obedience. A judge scores the traps "
        "that need reading; without one, you can review them yourself afterwards. With a "
        "panel of judges the median counts, and split votes come to you.\n\n"
        "Letter keys work while no text field has the focus; Tab moves on."
    )
    AUTO_FOCUS = "#models"
    BINDINGS = [
        Binding(
            "a",
            "add_model",
            marked("Add a model"),
            tooltip=marked("Search the files, servers and services that you have"),
        ),
        Binding(
            "delete,d",
            "remove_model",
            marked("Remove"),
            key_display="d",
            tooltip=marked("Take the selected model out"),
        ),
        Binding(
            "c",
            "copy_model",
            marked("Copy"),
            show=False,
            tooltip=marked("Add the selected model again, with other samplers"),
        ),
        Binding("u", "choose_judge", marked("Judge"), tooltip=marked("Choose the judge")),
        Binding(
            "p",
            "add_judge",
            marked("Panel"),
            tooltip=marked("Add a further judge; the median of their votes counts"),
        ),
        Binding("r", "read_scene", marked("Read"), tooltip=marked("Read the scene with its key")),
        Binding(
            "ctrl+s",
            "save",
            marked("Save plan"),
            tooltip=marked("Write a plan file that `trapbench run` takes"),
        ),
        Binding("ctrl+r", "start", marked("Start"), tooltip=marked("Start playing")),
        Binding("escape", "leave", marked("Back")),
    ]

    def __init__(
        self,
        start: Callable[[Setup, bool], Awaitable[None]],
        *,
        like: Setup | None = None,
        extending: Run | None = None,
        scene: str = "",
    ) -> None:
        """`start` gets the setup and whether code may run; it closes this screen, or raises."""
        super().__init__()
        self._start, self._run = start, extending
        like = extending.setup if extending else like
        self._draft = Draft.like(like, keep_hand_rows=bool(extending)) if like else Draft()
        if not like:
            self._draft.choose_scenes([scene or default_scene()])
        self._kept = list(self._draft.models)
        self._has_offered_judge = False
        self._facts: dict[str, Facts] = {}
        self._problems: dict[str, str] = {}
        """What asking a service about a model showed to be wrong, by model."""
        self._fields = PlanFields(self._draft, fixed_scene=bool(extending))
        self._preview = Page(id="preview").add_class("titled")
        self._models = Grid(id="models", whole_rows=True).add_class("titled")
        self._judge, self._player, self._forecast = (
            Static(),
            Static(),
            Static(id="forecast", classes="titled"),
        )

    def compose(self) -> ComposeResult:
        yield TitleBar(
            say("Add to {run}: only the new work is done", run=self._run.folder.name)
            if self._run
            else say("Set up a run")
        )
        self._models.border_title, self._forecast.border_title = say("Models"), say("Before you start")
        self._preview.border_title = say("The scene and its key")
        with Container(id="planning"):
            yield from self._compose_form()
            yield self._preview
        yield self._forecast
        with Horizontal(classes="buttons"):
            yield Button(say("Add a model"), action="screen.add_model", compact=True)
            yield Button(say("Save the plan"), action="screen.save", compact=True)
            yield Button(say("Start"), action="screen.start", variant="primary", compact=True)
        yield Footer(compact=True, show_command_palette=False)

    def _compose_form(self) -> ComposeResult:
        with VerticalScroll(id="setup", can_focus=False):
            yield self._fields
            choose = Button(say("Choose"), action="screen.choose_judge", compact=True)
            add = Button(say("Add"), action="screen.add_judge", compact=True)
            yield labelled(
                say("Judge"),
                self._judge,
                choose,
                add,
                Button(say("None"), action="screen.no_judge", compact=True),
            )
            yield labelled(
                say("Customer"),
                self._player,
                Button(say("Choose"), action="screen.choose_player", compact=True),
                id="player",
            )
            yield self._models

    def on_mount(self) -> None:
        for spec in (*self._draft.models, *self._draft.judges, self._draft.player):
            if spec:
                self._ask_about(spec)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show)

    @on(PlanFields.Changed)
    def _changed(self, event: PlanFields.Changed) -> None:
        if event.problem:
            self.tell(event.problem, warning=True)
        self._show()

    def _show(self) -> None:
        draft = self._draft
        self._preview.show_blocks(scene_blocks(next(iter(draft.scenes.values()))))
        self._judge.update(literal(", ".join(spec.display_name for spec in draft.judges) or say("none")))
        self._player.update(literal(draft.player.public_model if draft.player else say("none")))
        self.query_one("#player").display = "player" in draft.plan_fields
        rows = [
            [
                Cell(s.display_name),
                Cell(s.tier or "–"),
                Cell(", ".join(s.reasoning) or say("default")),
                Cell(s.public_model, "muted"),
            ]
            for s in draft.models
        ]
        self._models.show_rows([say("Name"), say("Tier"), say("Reasoning"), say("Model")], rows, widest=24)
        try:
            setup = draft.setup()
            if not self._run:
                check_can_begin(setup)
            setup = setup if setup.plan.tasks else with_data_pinned(setup)
        except InputError as error:
            self._forecast.update(Content.styled(printable(str(error)), "$text-warning"))
            return
        specs = setup.plan.entries
        facts = {spec.display_name: self._facts[spec.model] for spec in specs if spec.model in self._facts}
        problems = (
            f"{spec.display_name}: {self._problems[spec.model]}"
            for spec in specs
            if spec.model in self._problems
        )
        warnings = "".join(f"\n! {line}" for line in (*problems, *advice(setup)))
        self._forecast.update(
            Content.assemble(
                printable(forecast(setup, facts, self._run)), (printable(warnings), "$text-warning")
            )
        )

    @work
    async def _ask_about(self, spec: ModelSpec) -> None:
        """For its price and its faults. A repository is left alone, since asking would download it."""
        if spec.is_called and spec.provider != "hf":
            try:
                self._facts[spec.model] = await facts_of(with_absolute_path(spec, Path()))
                self._problems.pop(spec.model, None)
            except (ModelError, ValueError) as error:
                self._problems[spec.model] = str(error)
            self._show()

    def _edit(
        self, title: str, shape: type[Any], table: dict[str, Any] | None, keep: Callable[[Any], None]
    ) -> None:
        def kept(spec: ModelSpec) -> None:
            keep(spec)
            self._ask_about(spec)
            self._show()

        if table is not None:
            with self.errors_shown():
                self.app.push_screen(model_form(title, shape, table, kept))

    def _pick(self, title: str, shape: type[Any], keep: Callable[[Any], None]) -> None:
        self.app.push_screen(ModelPicker(title), lambda table: self._edit(title, shape, table, keep))

    def action_add_model(self) -> None:
        self._pick(say("Add a model"), ModelSpec, self._draft.add_model)

    def action_copy_model(self) -> None:
        if self._draft.models and (spec := self._draft.models[self._models.row]).is_called:
            table = spec.model_dump(
                exclude_defaults=True, exclude={"name", "id", "closed", "hidden", "deleted"}
            )
            self._edit(say("The same model under another preset"), ModelSpec, table, self._draft.add_model)

    def action_choose_judge(self) -> None:
        self._pick(say("The judge"), JudgeSpec, lambda spec: setattr(self._draft, "judges", [spec]))

    def action_add_judge(self) -> None:
        self._pick(say("A further judge for the panel"), JudgeSpec, self._draft.judges.append)

    def action_choose_player(self) -> None:
        self._pick(
            say("The simulated customer"), PlayerSpec, lambda spec: setattr(self._draft, "player", spec)
        )

    def action_no_judge(self) -> None:
        self._draft.judges = []
        self._show()

    @on(Grid.Chosen)
    def _change_model(self) -> None:
        models, place = self._draft.models, self._models.row
        table = models[place].model_dump(exclude_defaults=True)
        self._edit(say("Change the model"), ModelSpec, table, lambda spec: models.__setitem__(place, spec))

    def action_remove_model(self) -> None:
        if self._run and self._models.row < sum(not spec.is_deleted for spec in self._run.setup.plan.models):
            self.tell(
                say("A run keeps the models that it has. To delete a row, go back and press o."), warning=True
            )
        elif self._draft.models:
            del self._draft.models[self._models.row]
            self._show()

    def action_read_scene(self) -> None:
        self.app.push_screen(SceneScreen(next(iter(self._draft.scenes.values()))))

    def action_save(self) -> None:
        def save(answers: FormDialog) -> None:
            path = expand_home(answers.text("file"))
            if path.exists():
                raise InputError(say("That name is taken; choose another."))
            self._draft.save(path)
            self._kept = list(self._draft.models)
            self.tell(say("Saved. `trapbench run {path}` plays it.", path=path))

        with self.errors_shown():
            self._draft.setup()
            field = Entry("file", say("File"), str(unused_path(Path("plan.toml"))))
            self.app.push_screen(
                FormDialog(say("Save the plan"), say("It holds no key."), [field], say("Save"), save)
            )

    async def action_start(self) -> None:
        with self.errors_shown():
            setup = self._draft.setup()
            for spec in await without_price(setup.plan.entries) if setup.plan.budget is not None else ():
                raise InputError(
                    say(
                        "The budget needs a price for {model}. Give one in its form, or 0 / 0 if it is free.",
                        model=spec.display_name,
                    )
                )
            traps = sum(len(keyed.key.traps) for keyed in setup.scenes.values())
            if not (self._run or self._has_offered_judge) and 2 * len(unscorable_traps(setup)) > traps:
                self._offer_judge(setup)
            else:
                await self._start(setup, self._fields.run_code.display and self._fields.run_code.value)

    @work
    async def _offer_judge(self, setup: Setup) -> None:
        """Once, and only where most of the table would be empty."""
        self._has_offered_judge = True
        text = unscorable_sentence(setup) + " " + say("To do without one, cancel and press Start again.")
        if await confirm(self, say("Most traps need a judge"), text, say("Choose a judge")):
            self.action_choose_judge()

    @work
    async def action_leave(self) -> None:
        if self._draft.models == self._kept or await confirm(
            self, say("Leave?"), say("This plan is not saved."), say("Leave")
        ):
            self.dismiss()
