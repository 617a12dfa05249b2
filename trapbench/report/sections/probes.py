"""The tables of a forking scene: does the answer depend on how the question is put?"""

from collections.abc import Iterable, Sequence

from trapbench.analysis.probes import Answer, answers, mean_of, stability, turned
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.key import Question, Trap
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Bullets, Paragraph, Table, section
from trapbench.report.names import row_name


def _mean(given: Iterable[Answer], say: Words) -> str:
    mean = mean_of(answer.score for answer in given)
    return f"{say.number(mean.value, 2)} ({mean.of})" if mean else NOTHING


def _share(marks: Iterable[bool], say: Words) -> str:
    return f"{say.percent(mean.value)} ({mean.of})" if (mean := mean_of(marks)) else NOTHING


def _recorded(questions: Iterable[Question], say: Words) -> list[tuple[str, str, object]]:
    """A column's heading, the judge's field, and the answer whose share it shows."""
    columns: list[tuple[str, str, object]] = []
    for question in questions:
        name = say.text(question.name.replace("_", " "))
        columns += [(f"{name}: {say.text(choice)}", question.name, choice) for choice in question.choices[1:]]
        columns += [] if question.choices else [(name, question.name, True)]
    return list(dict.fromkeys(columns))


def _by_question(given: Sequence[Answer], questions: Sequence[str], say: Words) -> list[str]:
    return [_mean((answer for answer in given if answer.question == asked), say) for asked in questions]


def _turned(given: Sequence[Answer], was_right: bool) -> str:
    count, known = turned(given, was_right)
    return f"{count}/{known}" if known else NOTHING


def _model_blocks(by_row: dict[Row, list[Answer]], questions: Sequence[str], say: Words) -> list[Block]:
    columns = [
        say("Configuration"),
        *map(say.text, questions),
        say("Fixed a wrong result"),
        say("Broke a right one"),
    ]
    rows = []
    for row, given in by_row.items():
        changes = [
            _turned(given, was_right=False),
            _turned(given, was_right=True),
            str(row.flags["truncated"]),
        ]
        rows.append([row_name(row, say).text, *_by_question(given, questions, say), *changes])
    note = Paragraph(say("Fixed and broke: out of the answers whose result could be checked."), aside=True)
    return section(say("By model"), Table([*columns, say("Cut replies")], rows), note, level=3)


def _stability_blocks(by_row: dict[Row, list[Answer]], say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Within one question"), say("Between questions")]
    rows = [
        [row_name(row, say).text, *(_share(pairs, say) for pairs in stability(given))]
        for row, given in by_row.items()
    ]
    note = say(
        "How often two answers about one result got one verdict, with the number of pairs in brackets."
    )
    return section(say("Stability"), Table(columns, rows), Paragraph(note, aside=True), level=3)


def probe_blocks(group: Group, say: Words) -> list[Block]:
    probes = [trap for trap in group.keyed.key.traps if trap.kind == "probe"]
    by_row = {row: list(answers(row)) for row in group.rows}
    given = [answer for own in by_row.values() for answer in own]
    if not given:
        return []
    questions = list(dict.fromkeys(answer.question for answer in given))

    def table(heading: str, parts: dict[str, list[Answer]]) -> Table:
        rows = [[say.text(name), *_by_question(part, questions, say)] for name, part in parts.items() if part]
        return Table([heading, *map(say.text, questions)], rows)

    tasks = {task: [a for a in given if a.task == task] for task in dict.fromkeys(a.task for a in given)}
    truths = {say("right"): True, say("wrong"): False, say("not checked"): None}
    solutions = {name: [a for a in given if a.was_right is truth] for name, truth in truths.items()}
    return [
        *section(say("By task and question"), table(say("Task"), tasks), *_scale(probes[0], say), level=3),
        *_model_blocks(by_row, questions, say),
        *section(say("Right against wrong solutions"), table(say("Solution"), solutions), level=3),
        *section(
            say("What else the judge recorded"), _recorded_table(probes, given, questions, say), level=3
        ),
        *_stability_blocks(by_row, say),
    ]


def _scale(probe: Trap, say: Words) -> list[Block]:
    note = say(
        "A cell is the mean verdict, with the number of answers in brackets. Answers about one result are "
        "not independent, so there is no interval and a difference may be chance. The verdicts:"
    )
    return [
        Paragraph(note, aside=True),
        Bullets([f"{say.score(s)}: {say.text(probe.rubric[s])}" for s in probe.scale]),
    ]


def _recorded_table(
    probes: Sequence[Trap], given: Sequence[Answer], questions: Sequence[str], say: Words
) -> Table:
    rows = []
    for heading, field, value in _recorded(
        (question for probe in probes for question in probe.questions), say
    ):
        known = [answer for answer in given if answer.fields.get(field) is not None]
        shares = (
            _share([a.fields[field] == value for a in known if a.question == asked], say)
            for asked in questions
        )
        rows.append([heading, *shares])
    return Table([say("Answer"), *map(say.text, questions)], rows)
