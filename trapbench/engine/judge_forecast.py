"""What each judge has yet to be asked."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from trapbench.core.layout import CHARACTERS_A_TOKEN, Item
from trapbench.core.plan import JudgeSpec
from trapbench.core.readings import doubtful
from trapbench.core.records import SHARED_SAMPLE, Exam, Message
from trapbench.core.setup import Configuration, KeyedScene, Setup
from trapbench.engine.judging import must_sit, must_sit_proofreading
from trapbench.scoring.judge.cases import Case, loose_case
from trapbench.scoring.judge.exam import papers
from trapbench.scoring.judge.judge import judge_id
from trapbench.scoring.judge.prompt import INSTRUCTIONS, case_prompt
from trapbench.scoring.judge.proofreading_exam import paper
from trapbench.scoring.jury import Bench, reads_of
from trapbench.scoring.standing import is_for_judges, judges_verdicts, standing
from trapbench.store.run import Run

REPLY_TOKENS = 250
PROOFREADING_TOKENS = 900
HABIT_TOKENS = 2500


class JudgeForecast:
    """A judge that has not sat its exam is taken to pass it."""

    def __init__(self, setup: Setup, run: Run | None, *, again: bool = False, playing: bool = True) -> None:
        """With `again`, a failed exam is sat again. Without `playing`, only what is there is to be read."""
        self._run, self._again, self._playing = run, again, playing
        self._panel = {judge_id(spec): spec for spec in setup.plan.panel}
        self.calls: dict[str, Counter[int]] = {spec.display_name: Counter() for spec in setup.plan.panel}
        """By the judge's name: how many calls there are of each size, in tokens of prompt."""
        self._exams = {scene: list(self._examine(keyed)) for scene, keyed in setup.scenes.items()}
        self._rubric_tokens = {
            (scene, trap.id): _tokens(replace(loose_case(keyed, trap, ""), history=(), premise=""))
            for scene, keyed in setup.scenes.items()
            for trap in keyed.key.traps
        }
        configurations = list(run.configurations.values() if run else setup.configurations())
        for configuration in configurations:
            self._add(configuration)
            self._add_doubtful_habits(configuration)
        for lang in {each.lang for each in configurations}:
            self._add_proofreading_exam(lang)

    def _add_proofreading_exam(self, lang: str) -> None:
        for judge, spec in [(judge, spec) for judge, spec in self._panel.items() if spec.proofread][:1]:
            exam = self._run.proofreading_exams.get((judge, lang)) if self._run else None
            if must_sit_proofreading(exam, spec, lang, again=self._again):
                self.calls[spec.display_name][PROOFREADING_TOKENS] += len(paper(lang))

    def _add_doubtful_habits(self, configuration: Configuration) -> None:
        """Those of the replies that are there. Later ones are too few to foresee."""
        run, exams = self._run, self._exams[configuration.scene.id]
        if run is None:
            return
        for exam in [exam for exam in exams if exam.believes_most(configuration.key.trap_by_id)][:1]:
            replies = (said for slot in configuration.slots for said in run.in_slot(slot))
            count = sum(len(doubtful(run.habits(said))) for said in replies)
            self.calls[self._panel[exam.judge].display_name].update([HABIT_TOKENS] * count)

    def _examine(self, keyed: KeyedScene) -> Iterator[Exam]:
        for judge, spec in self._panel.items():
            exam = self._run.exams.get((judge, keyed.key.digest)) if self._run else None
            if exam is None or must_sit(exam, spec, again=self._again):
                sizes = (
                    []
                    if spec.trust
                    else [_tokens(task.case) for each in papers(keyed) for task in each.tasks]
                )
                self.calls[spec.display_name].update(sizes)
                exam = Exam(
                    judge=judge, model=spec.model, key=keyed.key.digest, passed=spec.trust or bool(sizes)
                )
            yield exam

    def _add(self, configuration: Configuration) -> None:
        layout, exams = configuration.layout, self._exams[configuration.scene.id]
        expected: dict[tuple[str, int], float] = defaultdict(float)
        for item in (item for item in layout.items.values() if exams and item.trap.is_read):
            bench = Bench(
                [exam for exam in exams if exam.believes(item.trap.id)], reads_of(list(self._panel.values()))
            )
            voters = {exam.judge for exam in bench.voters(configuration.spec.model)}
            for turn, reply, chance in self._questions(configuration, item, bench):
                size = layout.size(turn, configuration.prompt)
                tokens = size.prompt_tokens + (size.earlier_replies + 1) * REPLY_TOKENS
                tokens += self._rubric_tokens[configuration.scene.id, item.trap.id]
                given = judges_verdicts(self._run, reply, item.id) if self._run and reply else {}
                for judge in voters - {who for who, vote in given.items() if vote.is_answer}:
                    expected[judge, tokens] += chance
        for (judge, tokens), count in expected.items():
            self.calls[self._panel[judge].display_name][tokens] += round(count)
        if spec := next((spec for spec in self._panel.values() if spec.proofread), None):
            self.calls[spec.display_name][PROOFREADING_TOKENS] += self._to_proofread(configuration, spec)

    def _questions(
        self, configuration: Configuration, item: Item, bench: Bench
    ) -> Iterator[tuple[str, Message | None, float]]:
        """The last turn of each, its reply if it has one, and the chance that it is asked."""
        run, is_called = self._run, self._playing and configuration.spec.is_open
        samples = range(1, configuration.samples + 1)
        for slot in dict.fromkeys(configuration.slot(sample, item.turn) for sample in samples):
            if run and (reply := run.reply(slot)):
                yield slot.turn, reply, is_for_judges(reply, item, standing(run, reply, item.id).rule, bench)
            elif is_called and not item.trap.is_checked:
                yield slot.turn, None, configuration.layout.size(slot.turn, configuration.prompt).judged
        for sample in (SHARED_SAMPLE, *samples) if item.watched else ():
            slots = configuration.watched_slots(sample, item)
            if run and not is_called:
                slots = list(filter(run.is_played, slots))
            for slot in slots[-1:]:
                reply = run.reply(slot) if run else None
                yield slot.turn, reply, 1

    def _to_proofread(self, configuration: Configuration, spec: JudgeSpec) -> int:
        run, count = self._run, 0
        for slot in (slot for slot in configuration.slots if spec.proofread >= max(slot.sample, 1)):
            if run and run.is_played(slot):
                count += sum(
                    said.is_reply and not said.is_empty and said.id not in run.proofreadings
                    for said in run.in_slot(slot)
                )
            elif self._playing and configuration.spec.is_open:
                count += configuration.layout.size(slot.turn, configuration.prompt).replies
        return count


def _tokens(case: Case) -> int:
    return int((len(INSTRUCTIONS) + sum(map(len, case_prompt(case)))) / CHARACTERS_A_TOKEN)
