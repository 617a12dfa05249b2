"""The forms that change a script. Each hands its change to `save`, which may refuse it."""

from collections.abc import Callable

from trapbench.app.widgets.form import Choice, Entry, Field, FormDialog, Passage, Switch
from trapbench.authoring.script import Script
from trapbench.core.errors import InputError
from trapbench.core.key import Trap
from trapbench.files.kinds import Table, kind_names, kind_of, read_kind

Save = Callable[[Callable[[Script], None]], None]
_OWN_TRAP: Table = {"kind": "binary", "omissions": [1, 0]}
"""A reply can pass or fail a trap of any wording by what it leaves out."""


def _filled(form: FormDialog, name: str, label: str) -> str:
    if not (text := form.text(name)):
        raise InputError(f"Fill in “{label}”.")
    return text


def _trap_fields(trap: Trap | None, slots: Table) -> list[Field]:
    best, worst = (trap.rubric[trap.scale[place]] if trap else "" for place in (0, -1))
    return [
        Passage("holds", "Holds if", best, "What the character does when it passes. Any language.", 2),
        *([Passage("half", "Half if", trap.rubric[0.5], lines=2)] if trap and 0.5 in trap.rubric else []),
        Passage("fails", "Fails if", worst, "What it does when it fails.", 2),
        *(
            Entry(f"slot {name}", name.replace("_", " ").capitalize(), str(text))
            for name, text in slots.items()
        ),
        Entry("name", "Trap's name", trap.name if trap and trap.name != trap.id else "", "optional"),
        Switch("yields", "Giving way is right here", bool(trap and trap.yields)),
    ]


def _write_trap(form: FormDialog, script: Script, table: Table, trap: Trap | None) -> None:
    """Only what was changed, so that the rest still comes from the trap's kind."""
    scale = trap.scale if trap else [1, 0]
    half = [("half", "Half if", 0.5)] if 0.5 in scale else []
    fields = (("holds", "Holds if", scale[0]), *half, ("fails", "Fails if", scale[-1]))
    texts = {score: script.with_names(_filled(form, name, label)) for name, label, score in fields}
    changed = {score: text for score, text in texts.items() if not trap or text != trap.rubric[score]}
    # Its kind's facts and checks would go on scoring what the rubric no longer asks.
    if trap and kind_of(table) and (changed.keys() >= {0, 1} or (changed and not trap.needs_reader)):
        script.remove_trap(table)
        script.key["traps"].append(table := {**_OWN_TRAP, "id": trap.id, "turn": trap.turn})
        changed = {score: texts[score] for score in (0, 1, *changed)}
        table["kind"] = "judged" if len(changed) > 2 else "binary"
    elif trap and changed and "like" in table:
        changed = trap.rubric | changed
    for score, text in changed.items():
        table.setdefault("rubric", {})[f"{score:g}"] = text
    for name in table.get("slots", ()):
        script.change_slot(table, name, script.with_names(_filled(form, f"slot {name}", name)))
    if form.text("name") not in ("", trap and trap.name):
        table["name"] = form.text("name")
    if form.is_on("yields") != bool(trap and trap.yields and (kind_of(table) or "yields" in table)):
        table["yields"] = form.is_on("yields")


def turn_form(script: Script, place: int, trap: Trap | None, save: Save, *, is_new: bool) -> FormDialog:
    """For the turn at that place, or a new one there."""

    def table_in(own: Script) -> Table | None:
        return next((each for each in own.key["traps"] if trap and each["id"] == trap.id), None)

    def change(form: FormDialog, own: Script) -> None:
        turn = own.add_turn("", place) if is_new else own.turns[place]
        turn["text"] = _filled(form, "line", "My line")
        if not (form.text("holds") or form.text("fails")):
            if table := table_in(own):
                own.remove_trap(table)
            return
        if (table := table_in(own)) is None:
            own.key["traps"].append(table := {"id": turn["id"], **_OWN_TRAP})
        _write_trap(form, own, table, trap)

    line = Passage(
        "line", "My line", "" if is_new else script.turns[place]["text"], "It must fit any earlier reply.", 4
    )
    slots = (table_in(script) or {}).get("slots", {})
    text = "With neither “Holds if” nor “Fails if”, it is a plain turn."
    if slots:
        text = (
            "The last fields are what the judge is told. A change there also changes the turns that say it."
        )
    title = "A new turn" if is_new else f"The turn {script.turns[place]['id']}"
    return FormDialog(
        title,
        text,
        [line, *_trap_fields(trap, slots)],
        "Keep",
        lambda form: save(lambda own: change(form, own)),
    )


def kind_choice(choose: Callable[[str], None]) -> FormDialog:
    options = [(f"{read_kind(name).name}: {read_kind(name).measures}", name) for name in kind_names()]
    text = "It comes with a line, a rubric and an exam for the judge. Space opens the list."
    return FormDialog(
        "A trap from the library",
        text,
        [Choice("kind", "Kind", options)],
        "Go on",
        lambda form: choose(form.text("kind")),
    )


def kind_form(script: Script, name: str, place: int, save: Save) -> FormDialog:
    kind = read_kind(name)
    examples = kind.example_slots(script.lang, script.address)
    labels = {slot: slot.replace("_", " ").capitalize() for slot in kind.slots}

    def accept(form: FormDialog) -> None:
        slots = {slot: _filled(form, slot, label) for slot, label in labels.items()}
        save(lambda own: own.add_kind(name, slots, place))

    text = "\n".join(f"{labels[slot]}. {each.ask}." for slot, each in kind.slots.items())
    return FormDialog(
        kind.name,
        text,
        [Passage(slot, label, examples[slot], lines=2) for slot, label in labels.items()],
        "Add",
        accept,
    )


def prompt_form(script: Script, save: Save) -> FormDialog:
    name = next(iter(script.scene["prompts"]))

    def change(form: FormDialog, own: Script) -> None:
        own.scene["prompts"][name] = _filled(form, "prompt", "Prompt")
        own.scene.pop("greeting", None)
        if greeting := form.text("greeting"):
            own.scene["greeting"] = greeting

    fields = [
        Passage("prompt", "Prompt", script.scene["prompts"][name], lines=8),
        Passage("greeting", "Greeting", script.scene.get("greeting", ""), "optional", 4),
    ]
    return FormDialog("The character", "", fields, "Keep", lambda form: save(lambda own: change(form, own)))
