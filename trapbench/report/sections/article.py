"""The sections of an article for readers, who have neither the run nor the method at hand."""

from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import fmean

from trapbench.analysis.claims import against_best, level_gaps, reasoning_effect, tier_gaps
from trapbench.analysis.metrics import TOTALS
from trapbench.analysis.results import Group, Results
from trapbench.analysis.rows import Row
from trapbench.core.wording import NOTHING, SHORT_LIST, Words
from trapbench.report.caveats import caveats
from trapbench.report.document import Block, Bullets, Column, Field, Paragraph, section, tabulate
from trapbench.report.names import mark_meanings, row_name, scene_title, trap_name
from trapbench.report.scales import SCALES
from trapbench.report.sections.findings import (
    best_sentence,
    tier_findings,
    unranked_sentence,
)
from trapbench.report.sections.gradient import (
    commonest_way,
    disagreeing,
    hardest_trap,
    language_before_logic,
    tiers_from_the_lowest,
    trap_table,
    trap_table_note,
)
from trapbench.report.sections.habits import habit_findings
from trapbench.report.sections.probes import probe_blocks
from trapbench.report.sections.totals import marked_total_field
from trapbench.scoring.judge.judge import judge_name

FINDINGS = 3


def introduction(group: Group, say: Words) -> Paragraph:
    scene, title = group.keyed.scene, say.quoted(scene_title(group.keyed.scene, say))
    counts = sorted({len(row.whole_samples) for row in group.rows})
    times = "–".join(dict.fromkeys(map(str, (counts[0], counts[-1]))))
    if counts[0]:
        opening = say("Each model played the scene {scene}, {times}× over.", scene=title, times=times)
    else:
        opening = say(
            "The test is the scene {scene}, which not every model has played to its end.", scene=title
        )
    parts = [opening, say.text(scene.description)]
    if scene.turns:
        parts.append(
            say(
                "The player's lines are fixed, and some of them are traps: moments at which the model can "
                "plainly fail."
            )
        )
    if group.metric is not TOTALS:
        parts.append(say("The score, pass^1, is the share of tasks that a model completes on one try."))
    elif group.counted:
        parts.append(
            say(
                "A trap that holds earns one point, some earn a half for a partial success, and the most "
                "is {most}. Grammar and style earn no points, and are measured apart.",
                most=len(group.counted),
            )
        )
    if group.counted and not all(row.configuration.level is None for row in group.rows):
        parts.append(say("A word in brackets after a name says how long the model was allowed to reason."))
    return Paragraph(" ".join(filter(None, parts)))


def _tiers(group: Group, say: Words) -> Iterator[str]:
    """One sentence for a clean ladder, and otherwise the first that the whole report has."""
    tiers = [tier for tier in reversed(group.tiers) if tier]
    gaps = {(gap.first[0].tier, gap.second[0].tier): gap for gap in tier_gaps(group)}
    steps = [gaps.get(pair) for pair in pairwise(tiers)]
    if len(tiers) < 2 or group.metric is not TOTALS or not all(gap and gap.sign > 0 for gap in steps):
        yield from islice(sorted(tier_findings(group, say), key=len, reverse=True), 1)
        return

    def mean(tier: str) -> str:
        return say.number(fmean(m for row in group.tiers[tier] if (m := row.estimate.mean) is not None))

    ladder = ", ".join(f"{say.quoted(tier)} {mean(tier)}" for tier in tiers)
    sentence = say(
        "The tiers of models clearly differ. Their mean points, from the best: {tiers}.", tiers=ladder
    )
    strays = say.listed(row.label for gap in steps if gap for row in gap.strays)
    yield f"{sentence} {say('Out of step with its own tier: {rows}.', rows=strays)}" if strays else sentence


def _best(group: Group, say: Words) -> Iterator[str]:
    if not (gaps := against_best(group)):
        yield unranked_sentence(group, say)
        return
    close = [gap.second[0].label for gap in gaps if gap.sign <= 0]
    rivals = (
        say("Not separated from it: {rows}.", rows=say.listed(close)) if 0 < len(close) < len(gaps) else ""
    )
    yield f"{best_sentence(group, gaps, say)} {rivals}".strip()


def _reasoning(group: Group, say: Words) -> Iterator[str]:
    gaps, effect = level_gaps(group), reasoning_effect(group)
    helped, harmed = (say.listed(gap.first[0].name for gap in gaps if gap.sign == sign) for sign in (1, -1))
    parts = []
    if effect and (sign := effect.evidence.sign(effect.level)):
        gap = SCALES[group.metric].amount(say.number(abs(effect.evidence.seen.gap)), say)
        if sign > 0:
            parts, helped = (
                [say("Letting the models reason longer helped them, by {gap} on average.", gap=gap)],
                "",
            )
        else:
            parts, harmed = (
                [say("Letting the models reason longer harmed them, by {gap} on average.", gap=gap)],
                "",
            )
    parts += [say("Longer reasoning clearly helped: {models}.", models=helped)] if helped else []
    parts += [say("Longer reasoning clearly harmed: {models}.", models=harmed)] if harmed else []
    if gaps:
        yield " ".join(parts) or say(
            "Letting the models reason longer made no difference that this test could show."
        )


def _sound(group: Group, say: Words) -> Iterator[str]:
    if shares := sorted(row.language.sound for row in group.rows if row.language.sound is not None):
        span = " – ".join(dict.fromkeys(map(say.percent, (shares[0], shares[-1]))))
        yield say("The language check found no fault in {share} of a model's sentences.", share=span)


def _samples(group: Group, say: Words) -> Iterator[str]:
    replies = sum(row.language.replies for row in group.rows)
    yield say.counted("In all, {count} reply was read.", "In all, {count} replies were read.", replies)


def findings(group: Group, say: Words, level: int) -> list[Block]:
    """The first of the questions, in the order in which readers ask them, that have an answer."""
    questions = (
        _tiers(group, say),
        _best(group, say),
        _reasoning(group, say),
        *(ask(group, say) for ask in (hardest_trap, language_before_logic, commonest_way, habit_findings)),
        *(ask(group, say) for ask in (disagreeing, _sound, _samples)),
    )
    answers = filter(None, (next(question, None) for question in questions))
    return section(say("What came out"), Bullets(list(islice(answers, FINDINGS))), level=level)


def row_table(group: Group, say: Words) -> list[Block]:
    """By tier, the highest first, as the curve has them."""
    fields: list[Field[Row]] = [(say("Model"), lambda row: row_name(row, say))]
    if group.counted:
        fields.append(marked_total_field(group, say))
    fields.append((Column(say("Sound sentences")), lambda row: say.percent(row.language.sound)))
    tiers = list(reversed(tiers_from_the_lowest(group, say).items()))
    rows = [row for _, own in tiers for row in own]
    table = tabulate(rows, fields)
    if any(group.tiers):
        table.subheadings = {rows.index(own[0]): tier for tier, own in tiers}
    notes = (
        [say("The range in brackets is where the true mean probably lies.")]
        if any(row.estimate.interval for row in rows)
        else []
    )
    notes.append(
        say("The order inside a tier is no ranking.")
        if table.subheadings
        else say("The order of the rows is no ranking.")
    )
    notes.append(say("Sound sentences are those in which an automatic check found no fault of language."))
    return [table, Paragraph(" ".join([*notes, *mark_meanings(table.marks, say)]), aside=True)]


def traps(group: Group, say: Words, level: int) -> list[Block]:
    if len(group.tiers) > 1:
        columns = tiers_from_the_lowest(group, say)
    elif len(group.rows) <= SHORT_LIST:
        columns = {row.label: [row] for row in group.rows}
    else:
        columns = {say("All models"): group.rows}
    table = trap_table(group, columns, say)
    table.rows = [row for row in table.rows if any(cell.text != NOTHING for cell in row[1:])]
    measures = [
        f"{trap_name(item, say)}: {say.text(item.trap.measures)}"
        for item in group.items_by_ease
        if item.trap.measures and item.scope == "reply" and item.id not in group.left_out
    ]
    meanings = Paragraph(say("What they test. {traps}.", traps="; ".join(measures)), aside=True)
    blocks: list[Block] = [table, trap_table_note(table, say), *([meanings] if measures else [])]
    return [*section(say("Trap by trap"), *blocks, level=level), *probe_blocks(group, say)]


def limits(results: Results, say: Words) -> list[Block]:
    verdicts = [
        cell.verdict for row in results.rows for cell in row.cells if cell.verdict and cell.score is not None
    ]
    judges = {
        judge_name(vote.who)
        for row in results.rows
        for cell in row.cells
        for given in cell.standings
        for vote in given.votes
    }
    authors = [say("word rules")] if any(verdict.by == "rule" for verdict in verdicts) else []
    authors += [say("the model {judge} as a judge", judge=judge) for judge in sorted(judges)]
    authors += dict.fromkeys(
        say("a language model") if v.who else say("the author's own reading")
        for v in verdicts
        if v.by == "user"
    )
    general = [
        say(
            "One scene and a few samples show only large differences. Where two rows are not separated, "
            "either may be the better one."
        ),
        *([say("The replies were scored by: {authors}.", authors=", ".join(authors))] if authors else []),
        say(
            "Played on {date} with trapbench {version}. A hosted model can change under its name.",
            date=say.listed(say.date(run.manifest.created) for run in results.runs),
            version=say.listed(run.manifest.version for run in results.runs),
        ),
    ]
    return section(say("Limits"), Bullets([*general, *caveats(results, say)]))
