"""What the engine is asked to do, and what of it a run still lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

from trapbench.core.model_spec import ModelSpec
from trapbench.core.records import Message
from trapbench.core.setup import Configuration, Conversation
from trapbench.engine.judge_forecast import JudgeForecast
from trapbench.store.run import Run


@dataclass(frozen=True)
class Work:
    """What the engine is to do besides scoring, which it always does."""

    conversations: bool = True
    resamples: bool = True
    rescore: bool = False
    """Apply the rules again to replies that have their verdicts, and examine again a judge that failed."""
    run_code: bool = False
    """Only the user can set this, on the command line or in the app; no file can."""


SCORING_ONLY = Work(conversations=False, resamples=False)


@dataclass(frozen=True)
class Backlog:
    run: Run
    work: Work

    def configurations(self, spec: ModelSpec) -> list[Configuration]:
        return [each for each in self.run.configurations.values() if each.spec.name == spec.name]

    def has_work(self, spec: ModelSpec) -> bool:
        own = self.configurations(spec) if spec.is_called else []
        return any(any(self.unfinished(each)) or any(self.resampled_questions(each)) for each in own)

    def unfinished(self, configuration: Configuration) -> Iterator[Conversation]:
        wanted = configuration.conversations if self.work.conversations and configuration.spec.is_open else ()
        return (conversation for conversation in wanted if not self.run.is_finished(conversation))

    def resampled_questions(self, configuration: Configuration) -> Iterator[Message]:
        for message_id in self.run.resamples if self.work.resamples else ():
            question = self.run.messages.get(message_id)
            is_own = question and question.configuration == configuration.id
            if question and is_own and self.run.missing_resamples(question) > 0:
                yield question

    def models_to_call(self) -> list[ModelSpec]:
        """In whatever role."""
        plan = self.run.setup.plan
        playing = list(filter(self.has_work, plan.models))
        if playing:
            return [*playing, *plan.panel, *filter(None, [plan.player])]
        judges = JudgeForecast(self.run.setup, self.run, again=self.work.rescore, playing=False)
        return [spec for spec in plan.panel if judges.calls[spec.display_name].total()]
