"""The tables of a forking scene: does the answer depend on how the question is put?"""

from collections.abc import Iterable, Sequence
from statistics import fmean

from trapbench.core.key import Question, Trap
from trapbench.report.document import Block, Paragraph, Table, section
from trapbench.report.probes import Answer, answers, stability
from trapbench.report.results import Group
from trapbench.report.sections.scores import row_title
from trapbench.report.wording import NOTHING, Words


def _mean(given: Iterable[Answer], say: Words) -> str:
    scores = [answer.score for answer in given]
    return f"{say.number(fmean(scores), 2)} ({len(scores)})" if scores else NOTHING


def _share(marks: Sequence[bool], say: Words) -> str:
    return f"{say.percent(fmean(marks))} ({len(marks)})" if marks else NOTHING


def _recorded(questions: Iterable[Question]) -> list[tuple[str, str, object]]:
    """A column's heading, the judge's field, and the answer whose share it shows."""
    columns: list[tuple[str, str, object]] = []
    for question in questions:
        name = question.name.replace("_", " ")
        columns += [(f"{name}: {choice}", question.name, choice) for choice in question.choices[1:]]
        columns += [] if question.choices else [(name, question.name, True)]
    return list(dict.fromkeys(columns))


def probe_blocks(group: Group, say: Words) -> list[Block]:
    probes = [trap for trap in group.stage.key.traps if trap.kind == "probe"]
    by_row = {row: list(answers(row)) for row in group.rows}
    everything = [answer for given in by_row.values() for answer in given]
    if not everything:
        return []
    questions = list(dict.fromkeys(answer.question for answer in everything))

    def by_question(given: Sequence[Answer]) -> list[str]:
        return [
            _mean((answer for answer in given if answer.question == question), say) for question in questions
        ]

    tasks = dict.fromkeys(answer.task for answer in everything)
    by_task = [[task, *by_question([a for a in everything if a.task == task])] for task in tasks]
    by_model, by_truth, stable = [], [], []
    for row, given in by_row.items():
        fixed = sum(answer.was_right is False and answer.now_right is True for answer in given)
        broken = sum(answer.was_right is True and answer.now_right is False for answer in given)
        by_model.append(
            [row_title(row, say), *by_question(given), str(fixed), str(broken), str(row.flags["truncated"])]
        )
        stable.append([row.label, *(_share(pairs, say) for pairs in stability(given))])
    for name, truth in ((say("right"), True), (say("wrong"), False), (say("not checked"), None)):
        if given := [answer for answer in everything if answer.was_right is truth]:
            by_truth.append([name, *by_question(given)])
    name, scale = say("Configuration"), Paragraph(_scale_note(probes[0], say), aside=True)
    changes = [say("Fixed a wrong result"), say("Broke a right one"), say("Cut replies")]
    pairs = Paragraph(
        say("The share of pairs of answers about one result that got one verdict (pairs)."), aside=True
    )
    return [
        *section(say("By task and question"), Table([say("Task"), *questions], by_task), scale, level=3),
        *section(say("By model"), Table([name, *questions, *changes], by_model), level=3),
        *section(
            say("Right against wrong solutions"), Table([say("Solution"), *questions], by_truth), level=3
        ),
        *section(
            say("What else the judge recorded"), _recorded_table(probes, everything, questions, say), level=3
        ),
        *section(
            say("Stability"),
            Table([name, say("Within one question"), say("Between questions")], stable),
            pairs,
            level=3,
        ),
    ]


def _scale_note(probe: Trap, say: Words) -> str:
    scale = " ".join(f"{say.score(score)}: {probe.rubric[score]}" for score in probe.scale)
    return f"{say('The mean verdict (answers). Answers about one result are not independent, so there is no interval.')} {scale}"


def _recorded_table(
    probes: Sequence[Trap], given: Sequence[Answer], questions: Sequence[str], say: Words
) -> Table:
    rows = []
    for heading, field, value in _recorded(question for probe in probes for question in probe.questions):
        known = [answer for answer in given if answer.fields.get(field) is not None]
        shares = (
            _share([a.fields[field] == value for a in known if a.question == asked], say)
            for asked in questions
        )
        rows.append([heading, *shares])
    return Table([say("Answer"), *questions], rows)
