"""A run in memory: its setup, and its records indexed for the engine, the report and the app."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from trapbench.core.readings import Habit, HabitCheck, HabitName, Proofreading, ProofreadingExam, Reading
from trapbench.core.records import (
    Charge,
    Exam,
    Facts,
    Failure,
    JudgeUsage,
    Jury,
    Message,
    Preference,
    Record,
    Resample,
    Saved,
    Star,
    Verdict,
)
from trapbench.core.setup import Configuration, Conversation, Setup, Slot


@dataclass(frozen=True)
class Manifest:
    created: datetime
    version: str
    seed: int


class Run:
    def __init__(self, folder: Path, manifest: Manifest, setup: Setup, revision: int) -> None:
        self.folder = folder
        self.manifest = manifest
        self.setup = setup
        self.revision = revision
        self.messages: dict[str, Message] = {}
        self.readings: dict[str, Reading] = {}
        self.proofreadings: dict[str, Proofreading] = {}
        self.proofreading_exams: dict[tuple[str, str], ProofreadingExam] = {}
        """By judge and language."""
        self.habit_checks: dict[tuple[str, HabitName], HabitCheck] = {}
        """By message and habit."""
        self.exams: dict[tuple[str, str], Exam] = {}
        """By judge and key."""
        self.juries: list[Jury] = []
        """Oldest first."""
        self.facts: dict[str, Facts] = {}
        self.failures: list[Failure] = []
        self.resamples: dict[str, int] = defaultdict(int)
        """How many further answers were asked for, by the player's message."""
        self.judge_usage: list[JudgeUsage] = []
        self.charged = 0.0
        """US dollars for what brought no reply or no usage, partly estimated."""
        self.spent = 0.0
        """US dollars in all, as far as prices are known."""
        self.dearest_call = 0.0
        self.saved: set[Saved] = set()
        self.stars: set[str] = set()
        self.preferences: dict[frozenset[str], str | None] = {}
        """By the two replies, the chosen one."""
        self.damaged_lines = 0
        self._children: dict[str | None, list[Message]] = defaultdict(list)
        self._slots: dict[Slot, list[Message]] = defaultdict(list)
        self._verdicts: dict[str, dict[str, list[Verdict]]] = defaultdict(dict)

    def add(self, record: Record) -> None:  # noqa: C901 - a case for each type of record
        match record:
            case Message():
                self._add_message(record)
            case Verdict():
                self._add_verdict(record)
            case Reading():
                self.readings[record.message] = record
            case Proofreading():
                self.proofreadings[record.message] = record
            case ProofreadingExam():
                self.proofreading_exams[record.judge, record.lang] = record
            case HabitCheck():
                self.habit_checks[record.message, record.name] = record
            case Exam():
                self.exams[record.judge, record.key] = record
            case Jury():
                self.juries.append(record)
            case Facts():
                self.facts[record.name] = record
                self._forget_configurations()
            case Failure():
                self.failures.append(record)
            case Resample():
                self.resamples[record.message] += record.times
            case JudgeUsage():
                self.judge_usage.append(record)
                self._spend(record.usage.cost)
            case Charge():
                self.charged += record.cost
                self._spend(record.cost)
            case Saved():
                self.saved.add(record)
            case Star():
                (self.stars.add if record.on else self.stars.discard)(record.message)
            case Preference():
                self.preferences[frozenset(record.replies)] = record.chosen

    def _spend(self, cost: float | None) -> None:
        self.spent += cost or 0
        self.dearest_call = max(self.dearest_call, cost or 0)

    def _add_verdict(self, verdict: Verdict) -> None:
        for message in verdict.covers or (verdict.message,):
            self._verdicts[message].setdefault(verdict.trap, []).append(verdict)
        # A run of release 768a1cc names no jury. There it is the judge that spoke last.
        last = self.juries[-1] if self.juries else None
        if verdict.by == "judge" and (
            last is None or (last.reads == "unsure" and verdict.who not in last.judges)
        ):
            self.juries.append(Jury(judges=(verdict.who,), reads="unsure"))

    def _add_message(self, message: Message) -> None:
        if message.making:
            self._spend(message.making.usage.cost)
        # A message whose parent was lost has a hole in its history, so its turn is played again.
        if message.id in self.messages or (message.parent and message.parent not in self.messages):
            return
        self.messages[message.id] = message
        self._children[message.parent].append(message)
        if message.branch == "main":
            self._slots[slot_of(message)].append(message)

    def revise(self, setup: Setup, revision: int) -> None:
        self.setup, self.revision = setup, revision
        self._forget_configurations()

    def _forget_configurations(self) -> None:
        self.__dict__.pop("configurations", None)

    @property
    def cannot_reason(self) -> set[str]:
        return {name for name, facts in self.facts.items() if facts.reasons is False}

    @cached_property
    def configurations(self) -> dict[str, Configuration]:
        return {each.id: each for each in self.setup.configurations(self.cannot_reason)}

    @property
    def conversations(self) -> list[Conversation]:
        return [conversation for each in self.configurations.values() for conversation in each.conversations]

    def configuration_of(self, message: Message) -> Configuration:
        return self.configurations[message.configuration]

    def conversation(self, conversation_id: str) -> Conversation:
        return next(each for each in self.conversations if each.id == conversation_id)

    def in_slot(self, slot: Slot) -> list[Message]:
        """The slot's messages in order, with empty attempts and without resampled ones."""
        return self._slots.get(slot, [])

    def children(self, message: Message) -> list[Message]:
        return self._children.get(message.id, [])

    def history(self, message: Message | None) -> list[Message]:
        """The conversation up to the message, itself last."""
        path = []
        while message is not None:
            path.append(message)
            message = self.messages[message.parent] if message.parent else None
        return path[::-1]

    def transcript(self, conversation: Conversation) -> list[Message]:
        return [message for slot in conversation.slots for message in self.in_slot(slot)]

    def verdicts(self, message: Message) -> dict[str, list[Verdict]]:
        """All that were ever given on a message, by trap, oldest first."""
        return self._verdicts.get(message.id, {})

    def habits(self, message: Message) -> list[Habit]:
        """As they stand: a judge has made a doubtful mark sure, or taken it away."""
        standing = []
        for habit in self.readings[message.id].habits if message.id in self.readings else ():
            check = None if habit.sure else self.habit_checks.get((message.id, habit.name))
            if check is None or check.confirmed:
                standing.append(habit.model_copy(update={"sure": True}) if check else habit)
        return standing

    def outcome(self, slot: Slot) -> Message | None:
        """The message on which the slot's verdicts stand."""
        return self.configurations[slot.configuration].layout.outcome(self.in_slot(slot), self._verdicts)

    def is_played(self, slot: Slot) -> bool:
        return self.reply(slot) is not None

    def reply(self, slot: Slot) -> Message | None:
        """The slot's outcome, if the conversation can go on from it."""
        message = self.outcome(slot)
        return None if message is None or message.is_empty else message

    def has_replies(self, name: str) -> bool:
        """Whether the model stored under this name has written anything for one of its rows."""
        own = (each for each in self.configurations.values() if each.spec.stored_name == name)
        return any(self.is_answered(slot) for configuration in own for slot in configuration.slots)

    def is_answered(self, slot: Slot) -> bool:
        return any(message.is_models_own for message in self.in_slot(slot))

    def is_finished(self, conversation: Conversation) -> bool:
        return self.is_played(conversation.slots[-1])

    def resampled(self, question: Message) -> list[Message]:
        """The further answers to one of the player's messages, empty attempts included."""
        return [message for message in self.children(question) if message.branch == "resample"]

    def missing_resamples(self, question: Message) -> int:
        return self.resamples.get(question.id, 0) - sum(not m.is_empty for m in self.resampled(question))

    def failure_of(self, conversation: Conversation) -> Failure | None:
        """Why an unfinished conversation last stopped, if that is known."""
        waiting = next((slot for slot in conversation.slots if not self.is_played(slot)), None)
        for failure in reversed(self.failures if waiting else ()):
            whole_model = (
                failure.configuration is None and failure.name == conversation.configuration.spec.stored_name
            )
            if whole_model or (failure.configuration, failure.sample, failure.turn) == waiting:
                return failure
        return None


def slot_of(message: Message) -> Slot:
    return Slot(message.configuration, message.sample, message.turn)
