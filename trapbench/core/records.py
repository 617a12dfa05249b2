"""What a run produces. Each record is one line of its `records.jsonl`."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field

from trapbench.core.phrase import Phrase
from trapbench.core.readings import (
    Analysis,
    Flag,
    FlagName,
    Habit,
    HabitCheck,
    HabitName,
    Proofreading,
    ProofreadingExam,
    Reading,
)
from trapbench.core.stored import Span, Stored

Role = Literal["player", "model", "tool"]
Finish = Literal["stop", "length", "tool_calls", "filtered"]
Branch = Literal["main", "resample", "takeover"]
Author = Literal["rule", "judge", "user"]
Reads = Literal["unsure", "inexact", "all"]
"""Which of the rules' verdicts a jury reads. One that reads only the unsure ones reads no whole watch."""
Departure = Literal["no_premise", "changed_premise", "told_more", "second_character", "several_models"]
"""How an imported chat was not played as the scene says."""
SHARED_SAMPLE = 0
"""The sample number of the turns up to a fork. Samples proper count from 1."""


class ToolCall(Stored):
    id: str
    name: str
    arguments: str
    """As the model wrote them: JSON, unless the call is malformed."""


class Usage(Stored):
    """None is "not known", never zero."""

    prompt_tokens: int | None = None
    """The whole prompt, its cached part included."""
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    """The part of the prompt that was written to a cache, at a higher price."""
    output_tokens: int | None = None
    """Reasoning included."""
    reasoning_tokens: int | None = None
    cost: float | None = None
    """In US dollars."""


class Engine(Stored):
    """What ran a local model. None is "not known"."""

    name: str
    version: str | None = None
    gpu_layers: int | None = None
    layers: int | None = None
    gpu_bytes: int | None = None
    """Of weights. A layer counts as on the GPU even when its experts are not."""
    cache_type: str | None = None
    """As the plan sets it."""
    cpu_experts: int | None = None
    """Likewise."""


class Served(Stored):
    """Who answered, as far as that is known."""

    model: str = ""
    """By the service's own word; for a file, its hash."""
    upstream: str = ""
    """The host to which a router passed the call."""
    address: str = ""
    """A code for the server's address."""
    engine: Engine | None = None


class Making(Stored):
    """How a model made a message."""

    finish: Finish = "stop"
    level_sent: str = ""
    """The reasoning settings that reached the model, in words. Equal requests give equal strings."""
    sampling: dict[str, Any] = {}
    """The temperature, seed and token cap that were really sent."""
    usage: Usage = Usage()
    seconds: float = 0
    first_token_seconds: float | None = None
    served_by: Served = Served()
    replay: Any = None
    """What the service wants back with this message in later calls, such as signed reasoning."""


class Message(Stored):
    type: Literal["message"] = "message"
    id: str
    parent: str | None = None
    configuration: str
    sample: int
    turn: str
    """The scene's turn, or its task."""
    branch: Branch = "main"
    role: Role
    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    answers_call: str | None = None
    """For a tool's result, the id of the call."""
    failed: bool = False
    """The tool refused the call."""
    making: Making | None = None
    """None when no model was called: a script, a tool, a pasted reply."""
    cut: bool = False
    """The chat that it was imported from says that it was stopped."""
    departures: tuple[Departure, ...] = ()
    """Of the chat that it was imported from."""

    @property
    def finish(self) -> Finish:
        return self.making.finish if self.making else "length" if self.cut else "stop"

    @property
    def is_empty(self) -> bool:
        """Nothing to go on from. A content filter's silence is an answer: a refusal."""
        return not (self.text.strip() or self.tool_calls or self.role == "tool" or self.finish == "filtered")

    @property
    def is_void(self) -> bool:
        """An attempt that the conversation does not go on from. A player's faults are never the model's."""
        return self.is_empty or (self.role == "player" and self.finish != "stop")

    @property
    def is_models_own(self) -> bool:
        """A scene's fixed greeting stands in the model's name, but answers nothing."""
        return self.role == "model" and self.parent is not None

    @property
    def is_reply(self) -> bool:
        """The model's own words to the player, and not to a tool."""
        return self.is_models_own and not self.tool_calls


class Outcome(Stored):
    """A score with its grounds, before it is tied to a message."""

    score: float | None
    sure: bool = True
    reason: str = ""
    phrase: Phrase | None = None
    """The reason, for translation. What a judge wrote has none."""
    locale: str = "en"
    """The language in which a judge was asked for its reason."""
    evidence: tuple[Span, ...] = ()
    flag: FlagName | None = None
    """The flag that decided it, when the story did not."""
    leads_to: tuple[str, ...] = ()
    fields: dict[str, Any] = {}
    supported: bool = True
    """False when a judge's quote is not in the reply, or it owes one."""
    exact: bool = False
    """A rule found a fact, which needs no reading."""
    by_absence: bool = False
    """The rules looked for words that a reply must have, or must not, and there are none to show."""
    void: bool = False
    """The model's own earlier story took the trap away, so it has no score."""

    @property
    def is_usable(self) -> bool:
        return self.supported and self.score is not None

    @property
    def is_answer(self) -> bool:
        """Of a judge's: it has done its work, which may be to say that there is nothing to score."""
        return self.is_usable or (self.supported and (self.void or self.flag == "truncated"))

    @classmethod
    def because(cls, reason: Phrase, *, score: float | None, **more: Any) -> Self:
        return cls(score=score, reason=reason.worded(), phrase=reason, **more)


class Assessment(NamedTuple):
    """All that can be said about a reply with no judge. It is stored as a reading and verdicts."""

    flags: tuple[Flag, ...]
    language: Analysis
    habits: tuple[Habit, ...]
    sought: tuple[HabitName, ...]
    outcomes: dict[str, Outcome]
    """By trap. A judged trap is here only when a flag decides it, a watched one only when it is failed."""

    @property
    def of_language(self) -> dict[str, Any]:
        """The fields of a reading that decide no verdict."""
        return {"language": self.language, "habits": self.habits, "sought": self.sought}


class Verdict(Outcome):
    type: Literal["verdict"] = "verdict"
    message: str
    """The reply; for a whole conversation, its last message."""
    trap: str
    by: Author
    who: str = ""
    """Which judge; for a user's verdict, where it came from if not from the review screen."""
    key: str
    covers: tuple[str, ...] = ()
    """For a judge's verdict on a watch: every reply read. `message` is the quoted one, or the last."""


class Marks(Stored):
    """How a judge did on one trap's examples."""

    agreed: int
    asked: int
    passed: bool | None
    """None is no result: the cases that it could not answer would decide."""


class Miss(Stored):
    trap: str
    example: int
    """Its number among the trap's examples, from 1."""
    reply: str = ""
    """How it begins, for a case from another story."""
    label: float
    given: Outcome


class Exam(Stored):
    """On which traps a judge is believed under a key. The latest one counts."""

    type: Literal["exam"] = "exam"
    judge: str
    model: str
    likeness: str = ""
    """The same for one judge in two runs."""
    key: str
    agreed: int = 0
    asked: int = 0
    passed: bool = False
    """On every trap that has examples."""
    trusted: bool = False
    traps: dict[str, Marks] = {}
    missed: tuple[Miss, ...] = ()

    def believes(self, trap: str) -> bool:
        """A trap with no examples of its own goes by the whole exam."""
        return self.trusted or bool(self.traps[trap].passed if trap in self.traps else self.passed)

    def believes_most(self, traps: Collection[str]) -> bool:
        return 2 * sum(map(self.believes, traps)) > len(traps)


class Jury(Stored):
    """The judges whose verdicts count from here on, each on the traps on which it is believed."""

    type: Literal["jury"] = "jury"
    judges: tuple[str, ...]
    reads: Reads


class Price(Stored):
    """US dollars for a million tokens."""

    input: float
    output: float
    cached_input: float | None = None


class Facts(Stored):
    """What could be learnt about a model before playing. None is "not known"."""

    type: Literal["facts"] = "facts"
    name: str = ""
    reasons: bool | None = None
    calls_tools: bool | None = None
    price: Price | None = None
    sha256: str | None = None
    """Of a model's file, or of the first of its parts."""


class Failure(Stored):
    """Why a model, or one of its conversations, stopped. `resume` tries again."""

    type: Literal["failure"] = "failure"
    name: str
    reason: str
    configuration: str | None = None
    sample: int | None = None
    turn: str | None = None


class Resample(Stored):
    """A request to answer one of the player's messages again, `times` more times."""

    type: Literal["resample"] = "resample"
    message: str
    times: int


class JudgeUsage(Stored):
    type: Literal["judge_usage"] = "judge_usage"
    judge: str
    usage: Usage
    served_by: Served = Served()


class Charge(Stored):
    """US dollars that no other record accounts for: a lost attempt, or a call that came with no usage."""

    type: Literal["charge"] = "charge"
    name: str
    cost: float


class Saved(Stored):
    """A file in the run's folder, as trapbench wrote it. Only such a file is ours to replace."""

    type: Literal["saved"] = "saved"
    path: str
    sha256: str


class Star(Stored):
    """The user wants a reply quoted in an article, or no longer does."""

    type: Literal["star"] = "star"
    message: str
    on: bool = True


class Preference(Stored):
    """Which of two replies to one turn the user liked better, without knowing whose they were."""

    type: Literal["preference"] = "preference"
    replies: tuple[str, str]
    chosen: str | None = None
    """None is neither. The latest answer on two replies counts."""


Record = Annotated[
    Message
    | Reading
    | Verdict
    | Exam
    | Jury
    | Proofreading
    | ProofreadingExam
    | HabitCheck
    | Facts
    | Failure
    | Resample
    | JudgeUsage
    | Charge
    | Saved
    | Star
    | Preference,
    Field(discriminator="type"),
]
