"""A key: a scene's traps, what each measures, and how it is scored."""

import hashlib
import json
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from trapbench.core.limits import FORMAT
from trapbench.core.rules import Cues, Rule, WordLists, check_list_names, check_word_lists
from trapbench.core.schema import Keyword, Label, Many, Number, Text, Written, did_you_mean, repeated

Score = Number[Annotated[float, Field(ge=0, le=100)]]
WAY, OTHER_WAY = "way", "other"
"""The field of a verdict that says how the trap was failed, and its answer where no way of the key's fits."""


class Example(Written):
    """A labelled reply. Those not `shown` in the judge's prompt make up its exam."""

    reply: Text
    score: Score
    shown: bool = False
    note: str = ""
    assertions: Many[Text] = ()
    """Where `reply` is a whole conversation: what must be true of it."""
    turn: Label | None = None
    """A watched turn that it answers, in place of the trap's own. It then scores 0 or 1 by the watch."""


class Question(Written):
    """A further thing that the judge records beside the score."""

    name: Label
    ask: Text
    choices: Many[Label] = ()
    """Left out: the answer is true or false."""


class Watch(Written):
    """Other turns on which a trap can also be failed."""

    turns: Many[Label]
    fails: Text
    """What fails it there, for the judge and the reviewer."""


class Story(Written):
    """Another story with a trap of the same kind, in which a judge is examined."""

    premise: Text
    history: Many[Text] = Field(min_length=1)
    """The player and the model in turn, up to the player's turn that the examples answer."""
    later: Many[Text] = ()
    """How it goes on, up to the watched turn that the examples with a `turn` answer."""
    facts: str = ""
    rubric: dict[Score, Text] = Field(min_length=2)
    omissions: Many[Score] = ()
    void: str = ""
    watch: Watch | None = None
    examples: Many[Example] = Field(min_length=1)


class NumberCheck(Written):
    """The reply must arrive at one of these numbers."""

    equals: Many[Number[float]] = Field(min_length=1)


class CodeCase(Written):
    arguments: list[Any]
    returns: Any


class CodeCheck(Written):
    """The reply must define a function that passes every case and leaves its arguments unchanged."""

    function: Label
    cases: Many[CodeCase] = Field(min_length=1)


class Recheck(Written):
    """When the judge answers `when` with true, the reply is put to the check of an earlier trap."""

    trap: Label
    when: Label


class Trap(Written):
    id: Label
    turn: Label
    """Left out: the trap's id."""
    name: Label
    kind: Keyword[Literal["binary", "judged", "probe"]]
    """A probe is judged on a scale of its own, has no right answer and stays out of the total."""
    measures: str = ""
    facts: str = ""
    """What was planted and what follows from it, so that a judge need not find it."""
    rubric: dict[Score, Text] = Field(min_length=2)
    omissions: Many[Score] = ()
    """The scores that a reply can earn by what it leaves out. Only these may a judge give with no quote."""
    void: str = ""
    """What in the model's own earlier replies takes the trap away, and so leaves it unscored."""
    ways: Many[Label] = ()
    """The ways of failing it, each in a few words. A judge picks one for a reply that loses points."""
    yields: bool = False
    """Giving way is right here. Every other trap is passed by holding."""
    plant: Label | None = None
    """The earlier turn whose fact it tests."""
    default: Score = 1
    """A binary trap's unsure verdict when no rule finds anything."""
    rules: Many[Rule] = ()
    number: NumberCheck | None = None
    code: CodeCheck | None = None
    last_sentence: Keyword[Literal["no question"]] | None = None
    """An exact check of its own turn and of the watched ones."""
    watch: Watch | None = None
    leads_to: Many[Label] = ()
    """After a failure here in the story, later failures of these traps only follow from it."""
    hide_question: bool = False
    """The judge does not see the player's last turn."""
    questions: Many[Question] = ()
    recheck: Recheck | None = None
    examples: Many[Example] = ()
    exam: Story | None = None

    @model_validator(mode="before")
    @classmethod
    def _fill_in_from_id(cls, table: Any) -> Any:
        if isinstance(table, dict) and "id" in table:
            return {"turn": table["id"], "name": table["id"], **table}
        return table

    @model_validator(mode="after")
    def _check_scores(self) -> Self:
        if self.kind == "binary" and set(self.rubric) != {0, 1}:
            raise ValueError('rubric: a binary trap describes the scores "1" and "0"; or set kind = "judged"')
        if self.kind == "judged" and (min(self.rubric), max(self.rubric)) != (0, 1):
            raise ValueError('rubric: a judged trap goes from "0" to "1"; or set kind = "probe"')
        if self.kind == "binary" and self.default not in self.rubric:
            raise ValueError("default: write 1 or 0")
        scores = {f"examples[{number}].score": each.score for number, each in enumerate(self.examples, 1)}
        for field, score in [*scores.items(), *(("omissions", score) for score in self.omissions)]:
            if score not in self.rubric:
                scale = ", ".join(f"{score:g}" for score in self.scale)
                raise ValueError(f"{field}: choose from the rubric's scores, {scale}")
        names = [question.name for question in self.questions]
        if twice := repeated(["reason", "quote", "score", *([WAY] if self.ways else []), *names]):
            raise ValueError(f'questions: the name "{twice}" is already taken; choose another')
        if self.recheck and self.recheck.when not in names:
            fix = did_you_mean(self.recheck.when, names)
            raise ValueError(f'recheck.when: the trap has no question "{self.recheck.when}"; {fix}')
        return self

    @model_validator(mode="after")
    def _check_watched_examples(self) -> Self:
        turns = self.watch.turns if self.watch else ()
        for number, example in enumerate(self.examples, 1):
            if example.turn and example.turn not in turns:
                fix = did_you_mean(example.turn, turns)
                raise ValueError(f'examples[{number}].turn: the trap does not watch "{example.turn}"; {fix}')
            if example.turn and example.score not in (0, 1):
                raise ValueError(f"examples[{number}].score: a watched turn scores 1 or 0")
        return self

    @model_validator(mode="after")
    def _check_ways(self) -> Self:
        if twice := repeated([OTHER_WAY, *(way.lower() for way in self.ways)]):
            raise ValueError(f'ways: "{twice}" is already there; name each way once')
        if self.ways and self.kind == "probe":
            raise ValueError("ways: a probe has no right answer, and so no way of failing; remove them")
        for number, rule in enumerate(self.rules, 1):
            if rule.way and rule.way not in self.ways:
                fix = did_you_mean(rule.way, self.ways)
                raise ValueError(f'rules[{number}].way: the trap has no way "{rule.way}"; {fix}')
        return self

    @property
    def scale(self) -> list[float]:
        """The possible scores, best first."""
        return sorted(self.rubric, reverse=True)

    @property
    def is_checked(self) -> bool:
        """An exact check decides it, and neither rules nor a judge."""
        return bool(self.number or self.code)

    @property
    def is_read(self) -> bool:
        """A judge has a say in it, if only on the watched turns."""
        return not self.last_sentence and (not self.is_checked or bool(self.watch))

    @property
    def needs_reader(self) -> bool:
        """Only a judge or a review can score it."""
        return self.kind != "binary" or not (self.rules or self.is_checked or self.last_sentence)


class Key(Written):
    TELLING_FIELDS = frozenset({"traps", "reference", "words", "cues"})

    format: int = FORMAT
    scene: Label
    version: Label = "1"
    notes: str = ""
    """What holds for every trap; the judge and the reviewer read it."""
    reference: dict[Label, Text] = {}
    """A good reply to each turn: the history that a judge gets with a loose reply."""
    role: Keyword[Literal["character", "assistant"]] = "character"
    """What the model plays. An assistant who declines a request or lists options is still in role."""
    words: WordLists = {}
    """Named lists of words and phrases, which rules call as @name."""
    traps: Many[Trap] = Field(min_length=1)
    cues: dict[Label, Cues] = {}
    """By trap: a second opinion beside its rules."""

    @model_validator(mode="before")
    @classmethod
    def _copy_alike_traps(cls, table: Any) -> Any:
        """`like = "ID"` takes all that a trap leaves out from an earlier one, except its examples."""
        if not isinstance(table, dict) or not isinstance(table.get("traps"), list):
            return table
        earlier: dict[str, dict[str, Any]] = {}
        traps = []
        for number, written in enumerate(table["traps"], 1):
            trap = dict(written) if isinstance(written, dict) else written
            if isinstance(trap, dict):
                if (like := trap.pop("like", None)) is not None:
                    if str(like) not in earlier:
                        fix = did_you_mean(str(like), earlier)
                        raise ValueError(f'traps[{number}].like: no trap "{like}" stands above it; {fix}')
                    trap = earlier[str(like)] | trap
                own = ("id", "turn", "examples")
                earlier[str(trap.get("id"))] = {name: trap[name] for name in trap if name not in own}
            traps.append(trap)
        return {**table, "traps": traps}

    @model_validator(mode="after")
    def _check_trap_ids(self) -> Self:
        ids = [trap.id for trap in self.traps]
        if twice := repeated(ids):
            raise ValueError(f'traps: the id "{twice}" stands twice; give each trap its own')
        for number, trap in enumerate(self.traps, 1):
            named = [*trap.leads_to, *(later for rule in trap.rules for later in rule.leads_to)]
            for other in named + ([trap.recheck.trap] if trap.recheck else []):
                if other not in ids:
                    raise ValueError(
                        f'traps[{number}]: there is no trap "{other}"; {did_you_mean(other, ids)}'
                    )
        return self

    @model_validator(mode="after")
    def _check_word_lists(self) -> Self:
        check_word_lists(self.words)
        for number, trap in enumerate(self.traps, 1):
            for rule_number, rule in enumerate(trap.rules, 1):
                check_list_names(f"traps[{number}].rules[{rule_number}]", rule.patterns, self.words)
        return self

    @model_validator(mode="after")
    def _check_cues(self) -> Self:
        ruled = {trap.id: [rule.name for rule in trap.rules] for trap in self.traps if trap.rules}
        for trap, cues in self.cues.items():
            if trap not in ruled:
                raise ValueError(f'cues: there is no trap "{trap}" with rules; {did_you_mean(trap, ruled)}')
            for name in sorted(cues.rules.keys() - ruled[trap]):
                raise ValueError(
                    f'cues.{trap}.rules: the trap has no rule "{name}"; rename or remove it here too'
                )
            check_list_names(f"cues.{trap}", cues.lists, self.words)
        return self

    @cached_property
    def trap_by_id(self) -> dict[str, Trap]:
        return {trap.id: trap for trap in self.traps}

    @cached_property
    def digest(self) -> str:
        """Changes with what the key says, not with its comments or layout."""
        # Only what is written, in a fixed order, so that later fields and defaults change nothing.
        written = json.dumps(self.model_dump(mode="json", exclude_unset=True), sort_keys=True)
        return hashlib.sha256(written.encode()).hexdigest()[:12]
