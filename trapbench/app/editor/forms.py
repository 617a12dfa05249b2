"""The forms that change a script. Each hands its change to `save`, which may refuse it."""

from collections.abc import Callable

from trapbench.app.widgets.form import Choice, Entry, Field, FormDialog, Passage, Switch
from trapbench.authoring.script import Script
from trapbench.core.errors import InputError
from trapbench.core.key import Trap
from trapbench.core.wording import say
from trapbench.files.kinds import Table, kind_names, kind_of, read_kind

Save = Callable[[Callable[[Script], None]], None]
_OWN_TRAP: Table = {"kind": "binary", "omissions": [1, 0]}
"""A reply can pass or fail a trap of any wording by what it leaves out."""


def _filled(form: FormDialog, name: str, label: str) -> str:
    if not (text := form.text(name)):
        raise InputError(say("Fill in “{label}”.", label=label))
    return text


def _slot_label(name: str) -> str:
    return say.text(name.replace("_", " ")).capitalize()


def _trap_fields(trap: Trap | None, slots: Table) -> list[Field]:
    best, worst = (say.text(trap.rubric[trap.scale[place]]) if trap else "" for place in (0, -1))
    return [
        Passage(
            "holds", say("Holds if"), best, say("What the character does when it passes. Any language."), 2
        ),
        *(
            [Passage("half", say("Half if"), say.text(trap.rubric[0.5]), lines=2)]
            if trap and 0.5 in trap.rubric
            else []
        ),
        Passage("fails", say("Fails if"), worst, say("What it does when it fails."), 2),
        *(Entry(f"slot {name}", _slot_label(name), str(text)) for name, text in slots.items()),
        Entry(
            "name",
            say("Trap's name"),
            say.text(trap.name) if trap and trap.name != trap.id else "",
            say("optional"),
        ),
        Switch("yields", say("Giving way is right here"), bool(trap and trap.yields)),
    ]


def _write_trap(form: FormDialog, script: Script, table: Table, trap: Trap | None) -> None:
    """Only what was changed, so that the rest still comes from the trap's kind."""
    scale = trap.scale if trap else [1, 0]
    half = [("half", say("Half if"), 0.5)] if 0.5 in scale else []
    fields = (("holds", say("Holds if"), scale[0]), *half, ("fails", say("Fails if"), scale[-1]))
    # A line that was left as it was shown keeps the key's own words, and not their translation.
    as_written = {say.text(line): line for line in trap.rubric.values()} if trap else {}
    typed = {score: _filled(form, name, label) for name, label, score in fields}
    texts = {score: script.with_names(as_written.get(text, text)) for score, text in typed.items()}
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
        script.change_slot(table, name, script.with_names(_filled(form, f"slot {name}", _slot_label(name))))
    if form.text("name") not in ("", trap and say.text(trap.name)):
        table["name"] = form.text("name")
    if form.is_on("yields") != bool(trap and trap.yields and (kind_of(table) or "yields" in table)):
        table["yields"] = form.is_on("yields")


def turn_form(script: Script, place: int, trap: Trap | None, save: Save, *, is_new: bool) -> FormDialog:
    """For the turn at that place, or a new one there."""

    def table_in(own: Script) -> Table | None:
        return next((each for each in own.key["traps"] if trap and each["id"] == trap.id), None)

    def change(form: FormDialog, own: Script) -> None:
        turn = own.add_turn("", place) if is_new else own.turns[place]
        turn["text"] = _filled(form, "line", say("My line"))
        if not (form.text("holds") or form.text("fails")):
            if table := table_in(own):
                own.remove_trap(table)
            return
        if (table := table_in(own)) is None:
            own.key["traps"].append(table := {"id": turn["id"], **_OWN_TRAP})
        _write_trap(form, own, table, trap)

    line = Passage(
        "line",
        say("My line"),
        "" if is_new else script.turns[place]["text"],
        say("It must fit any earlier reply."),
        4,
    )
    slots = (table_in(script) or {}).get("slots", {})
    text = say("With neither “Holds if” nor “Fails if”, it is a plain turn.")
    if slots:
        text = say(
            "The last fields are what the judge is told. A change there also changes the turns that say it."
        )
    title = say("A new turn") if is_new else say("The turn {turn}", turn=script.turns[place]["id"])
    return FormDialog(
        title,
        text,
        [line, *_trap_fields(trap, slots)],
        say("Keep"),
        lambda form: save(lambda own: change(form, own)),
    )


def kind_choice(choose: Callable[[str], None]) -> FormDialog:
    options = [
        (f"{say.text(read_kind(name).name)}: {say.text(read_kind(name).measures)}", name)
        for name in kind_names()
    ]
    text = say("It comes with a line, a rubric and an exam for the judge. Space opens the list.")
    return FormDialog(
        say("A trap from the library"),
        text,
        [Choice("kind", say("Kind"), options)],
        say("Go on"),
        lambda form: choose(form.text("kind")),
    )


def kind_form(script: Script, name: str, place: int, save: Save) -> FormDialog:
    kind = read_kind(name)
    examples = kind.example_slots(script.lang, script.address)
    labels = {slot: _slot_label(slot) for slot in kind.slots}

    def accept(form: FormDialog) -> None:
        slots = {slot: _filled(form, slot, label) for slot, label in labels.items()}
        save(lambda own: own.add_kind(name, slots, place))

    text = "\n".join(f"{labels[slot]}. {say.text(each.ask)}." for slot, each in kind.slots.items())
    return FormDialog(
        say.text(kind.name),
        text,
        [Passage(slot, label, examples[slot], lines=2) for slot, label in labels.items()],
        say("Add"),
        accept,
    )


def prompt_form(script: Script, save: Save) -> FormDialog:
    name = next(iter(script.scene["prompts"]))

    def change(form: FormDialog, own: Script) -> None:
        own.scene["prompts"][name] = _filled(form, "prompt", say("Prompt"))
        own.scene.pop("greeting", None)
        if greeting := form.text("greeting"):
            own.scene["greeting"] = greeting

    fields = [
        Passage("prompt", say("Prompt"), script.scene["prompts"][name], lines=8),
        Passage("greeting", say("Greeting"), script.scene.get("greeting", ""), say("optional"), 4),
    ]
    return FormDialog(
        say("The character"), "", fields, say("Keep"), lambda form: save(lambda own: change(form, own))
    )
