"""Who judged, how they did in their exams, and how they agree with each other, the rules and the user."""

from collections.abc import Iterator

from trapbench.analysis.judges import current_exams, judge_agreement, overruled, review_agreement
from trapbench.analysis.results import Results
from trapbench.core.key import Key
from trapbench.core.records import Exam, Miss
from trapbench.core.text import one_line
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Block, Bullets, Paragraph, Table, section
from trapbench.report.names import UNSURE, scene_title
from trapbench.report.verdicts import fault_of, is_in_readers_language, published_reason
from trapbench.scoring.judge.exam import PASS_PERCENT, exam_sentence
from trapbench.scoring.judge.judge import judge_name
from trapbench.scoring.judge.proofreading_exam import proofreading_sentence

MOST_DIFFERENCES = 50
LONGEST_REASON, LONGEST_CASE = 200, 100


def review_sentences(results: Results, say: Words) -> Iterator[str]:
    for (author, who), (agreed, count) in review_agreement(results).items():
        counts = {"agreed": agreed, "count": count}
        if author == "rule":
            yield say("The rules agreed with the user on {agreed} of {count} reviewed replies.", **counts)
        elif who:
            yield say(
                "The judge {judge} agreed with the user on {agreed} of {count} reviewed replies.",
                judge=judge_name(who),
                **counts,
            )
        else:
            yield say("The judge agreed with the user on {agreed} of {count} reviewed replies.", **counts)


def _marks(exam: Exam, trap: str, say: Words) -> str:
    if (marks := exam.traps.get(trap)) is None:
        return NOTHING
    results = {True: "", False: say("failed"), None: say("no result")}
    return f"{marks.agreed}/{marks.asked} {results[marks.passed]}".strip()


def _miss(miss: Miss, key: Key, say: Words) -> list[str]:
    trap, given = key.trap_by_id.get(miss.trap), miss.given
    examples = trap.examples[miss.example - 1 : miss.example] if trap and not miss.reply else ()
    reply = miss.reply or "".join(example.reply for example in examples)
    # A note is in English, and says more than the opening words do.
    note = "".join(example.note for example in examples) if say.locale == "en" else ""
    is_quoted = given.supported and examples
    reason = published_reason(given, reply, say) if is_quoted else fault_of(given, say)
    return [
        miss.trap,
        f"{miss.example}. {note or say.quoted(one_line(reply, LONGEST_CASE))}",
        say.score(miss.label),
        say.score(given.score),
        one_line(reason, LONGEST_REASON) if is_quoted or is_in_readers_language(given, say) else NOTHING,
    ]


def _exams(results: Results, say: Words) -> Iterator[Block]:
    scenes = {keyed.key.digest: keyed for run in results.runs for keyed in run.setup.scenes.values()}
    exams = [exam for run in results.runs for exam in current_exams(run) if exam.traps]
    note = say(
        "A judge is believed on a trap if it agrees with {share} of its examples, and with half of those "
        "for each score.",
        share=say.percent(PASS_PERCENT / 100),
    )
    for digest, keyed in scenes.items():
        key, title = keyed.key, say.quoted(scene_title(keyed.scene, say))
        own = [exam for exam in exams if exam.key == digest]
        traps = list(dict.fromkeys(trap for exam in own for trap in exam.traps))
        marks = [[judge_name(exam.judge), *(_marks(exam, trap, say) for trap in traps)] for exam in own]
        table = Table([say("Judge"), *traps], marks)
        yield from section(
            say("The exam on {scene}, trap by trap", scene=title),
            table,
            Paragraph(note, aside=True),
            level=3,
        )
        columns = [
            say("Judge"),
            say("Trap"),
            say("Example"),
            say("Label"),
            say("Given"),
            say("The judge's reason"),
        ]
        missed = [[judge_name(exam.judge), *_miss(miss, key, say)] for exam in own for miss in exam.missed]
        yield from section(say("Missed in the exam on {scene}", scene=title), Table(columns, missed), level=3)


def _two_judges(results: Results, say: Words) -> list[Block]:
    rows = [
        [f"{judge_name(one)}, {judge_name(other)}", trap, f"{agreed}/{count}", say.percent(agreed / count)]
        for (one, other, trap), (agreed, count) in judge_agreement(results).items()
    ]
    columns = [say("Judges"), say("Trap"), say("Agreed"), say("Share")]
    return section(say("Agreement among the judges"), Table(columns, rows), level=3)


def _judge_against_rules(results: Results, say: Words) -> list[Block]:
    columns = [say("Configuration"), say("Sample"), say("Trap"), say("Rule"), say("Judge")]
    rows = [
        [
            results.full_label(each.row, say.text),
            str(each.sample),
            each.rule.trap,
            say.score(each.rule.score) + ("" if each.rule.sure else UNSURE),
            say.score(each.judge.score),
            one_line(published_reason(each.judge, each.reply, say), LONGEST_REASON) or NOTHING,
        ]
        for each in overruled(results)
    ]
    note = say("{mark} marks a rule's unsure guess.", mark=UNSURE)
    if (rest := len(rows) - MOST_DIFFERENCES) > 0:
        note += " " + say("Further differences, listed in the JSON report: {count}.", count=rest)
    table = Table([*columns, say("The judge's reason")], rows[:MOST_DIFFERENCES])
    return section(say("Where the judge and the rules differ"), table, Paragraph(note, aside=True), level=3)


def _foreign_reasons(results: Results, say: Words) -> Iterator[str]:
    verdicts = (cell.verdict for row in results.rows for cell in row.cells)
    if not all(is_in_readers_language(verdict, say) for verdict in verdicts if verdict):
        yield say(
            "Some reasons were written in another language, so the words that they rest on stand in their "
            "place. The transcripts have them whole."
        )


def judging(results: Results, say: Words) -> list[Block]:
    exams = dict.fromkeys(exam_sentence(exam, say) for run in results.runs for exam in current_exams(run))
    proofreading = (
        proofreading_sentence(exam, say) for run in results.runs for exam in run.proofreading_exams.values()
    )
    said = Bullets(
        [
            *exams,
            *dict.fromkeys(proofreading),
            *review_sentences(results, say),
            *_foreign_reasons(results, say),
        ]
    )
    return section(
        say("Judging"),
        said,
        *_exams(results, say),
        *_two_judges(results, say),
        *_judge_against_rules(results, say),
    )
