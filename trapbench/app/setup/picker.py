"""Choosing a model from what this machine has and what each service lists."""

import asyncio
from typing import NamedTuple

from rapidfuzz import fuzz
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from trapbench.app.widgets.screen import literal
from trapbench.core.errors import ModelError
from trapbench.core.model_spec import HTTP_PROVIDERS, LOCAL_PROVIDERS
from trapbench.core.phrase import marked
from trapbench.core.text import one_line
from trapbench.core.wording import say
from trapbench.files.starters import demo_offers, demo_setup
from trapbench.models.gguf.finder import find_gguf_files
from trapbench.models.remote import catalog

MOST_SHOWN = 60
CLOSE_ENOUGH = 75


class Candidate(NamedTuple):
    shown: str
    source: str
    fields: dict[str, object]
    """The start of its entry in a plan."""


def _always_there() -> list[Candidate]:
    bottom = demo_setup().plan.models[0]
    described = [(bottom, say("a download of 0.3 GB; the bottom of any gradient"))]
    described += [(offer.spec, say.later(offer.description)) for offer in demo_offers().values()]
    downloads = [
        Candidate(spec.display_name, note, spec.model_dump(exclude_defaults=True)) for spec, note in described
    ]
    providers = (*HTTP_PROVIDERS, *LOCAL_PROVIDERS)
    return downloads + [
        Candidate(f"{name}:…", say("name the model yourself"), {"model": f"{name}:"}) for name in providers
    ]


def closeness(query: str, text: str) -> float:
    """Each word of the query must be near some part of the text, in any order."""
    return min((fuzz.partial_ratio(word, text.lower()) for word in query.lower().split()), default=100)


class ModelPicker(ModalScreen[dict[str, object] | None]):
    EXPLANATION = marked(
        "The list holds GGUF files on this machine, models of running local servers, and the models of "
        "each service whose key is set. Type a few letters to narrow it, or type a whole PROVIDER:MODEL or "
        "a file's path."
    )
    BINDINGS = [
        Binding("down", "move('cursor_down')", show=False),
        Binding("up", "move('cursor_up')", show=False),
        Binding("escape", "dismiss", marked("Cancel")),
    ]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self._found: list[Candidate] = []
        self._always = _always_there()
        self._shown: list[Candidate] = []
        self._query = Input(placeholder=say("Search, or type PROVIDER:MODEL"), compact=True)
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._state = Static(say("Looking for files, servers and services…"), classes="intro")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="picker") as frame:
            frame.border_title, frame.border_subtitle = self._heading, say("Enter chooses, Esc cancels")
            yield from (self._query, self._list, self._state)

    def on_mount(self) -> None:
        self._narrow()
        self._discover()

    @work
    async def _discover(self) -> None:
        files, services = await asyncio.gather(asyncio.to_thread(find_gguf_files), catalog.find_services())
        self._add(
            [
                Candidate(
                    f.path.name,
                    say("on this machine, {size} GB", size=say.number(f.size / 1000000000.0)),
                    {"model": f"gguf:{f.path}"},
                )
                for f in files
            ]
        )
        problems = [
            problem for problem in await asyncio.gather(*map(self._list_service, services)) if problem
        ]
        self._state.update(
            literal(" ".join([say("Models found: {count}.", count=len(self._found)), *problems]))
        )

    async def _list_service(self, service: catalog.FoundService) -> str | None:
        try:
            names = service.models if service.local else await catalog.list_models(service.provider)
        except ModelError as error:
            return f"{service.title}: {error}."
        address = (
            {"base_url": service.base_url, "api_key_env": service.key_env}
            if service.provider == "server"
            else {}
        )
        models = (f"{service.provider}:{name}" for name in names)
        self._add([Candidate(model, service.title, {"model": model, **address}) for model in models])
        return None

    def _add(self, candidates: list[Candidate]) -> None:
        self._found += candidates
        self._narrow()

    @on(Input.Changed)
    def _narrow(self) -> None:
        query = self._query.value.strip().strip("'\"")
        scored = [(closeness(query, c.shown), c) for c in (*self._found, *self._always)]
        close = [c for score, c in sorted(scored, key=lambda pair: -pair[0]) if score >= CLOSE_ENOUGH]
        self._shown = close[:MOST_SHOWN]
        has_provider = (
            query.partition(":")[0].lower() in (*HTTP_PROVIDERS, *LOCAL_PROVIDERS) and ":" in query[:-1]
        )
        if has_provider or query.lower().endswith(".gguf"):
            typed = query if has_provider else f"gguf:{query}"
            # What was typed must not lose to a mere look-alike.
            place = sum(query.lower() in candidate.shown.lower() for candidate in self._shown)
            self._shown.insert(place, Candidate(typed, say("as typed"), {"model": typed}))
        self._list.set_options(
            Content.assemble(one_line(c.shown), (f"  {c.source}", "dim")) for c in self._shown
        )
        self._list.highlighted = 0 if self._shown else None

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    @on(Input.Submitted)
    @on(OptionList.OptionSelected)
    def _choose(self) -> None:
        if self._list.highlighted is not None:
            self.dismiss(dict(self._shown[self._list.highlighted].fields))
