"""The order of the written report."""

from trapbench.analysis.results import Group, Results
from trapbench.core.wording import Words
from trapbench.report.caveats import caveats
from trapbench.report.document import Block, Bullets, Heading, Paragraph, section
from trapbench.report.sections.appendix import appendix_blocks
from trapbench.report.sections.conditions import condition_blocks, judging_blocks
from trapbench.report.sections.contrasts import contrast_blocks, level_blocks, resample_blocks
from trapbench.report.sections.effort import effort_blocks
from trapbench.report.sections.findings import Findings, group_title
from trapbench.report.sections.language import language_blocks
from trapbench.report.sections.probes import probe_blocks
from trapbench.report.sections.scores import flag_blocks, reliability_blocks, score_blocks
from trapbench.report.sections.tasks import desk_blocks, failed_task_blocks


def title(results: Results) -> str:
    scenes = " · ".join(dict.fromkeys(group.scene_name for group in results.groups))
    return results.runs[0].setup.plan.title or f"trapbench: {scenes}"


def score_section(group: Group, say: Words) -> list[Block]:
    tables = desk_blocks(group, say) if group.keyed.scene.desk else score_blocks(group, say)
    return [
        Heading(say("Scores: {group}", group=group_title(group, say))),
        *tables,
        *probe_blocks(group, say),
    ]


def detail_blocks(group: Group, say: Words) -> list[Block]:
    by_trap = failed_task_blocks(group, say) if group.keyed.scene.desk else reliability_blocks(group, say)
    heading = say("Details: {group}", group=group_title(group, say))
    return section(heading, *level_blocks(group, say), *by_trap, *effort_blocks(group, say))


def findings_section(results: Results, say: Words) -> list[Block]:
    findings, blocks = Findings(results, say), list[Block]()
    for heading, sentences in findings.parts:
        blocks += [Heading(heading, 3)] * (len(findings.parts) > 1)
        blocks.append(Bullets(sentences))
    return section(say("Findings"), *blocks, *(Paragraph(line, aside=True) for line in findings.closing))


def caveats_section(results: Results, say: Words) -> list[Block]:
    return section(say("Caveats"), Bullets(caveats(results, say)))


def summary(results: Results, say: Words) -> list[Block]:
    """What a terminal shows when a run ends."""
    scores = [block for group in results.groups for block in score_section(group, say)]
    return [
        *findings_section(results, say),
        *scores,
        *resample_blocks(results, say),
        *caveats_section(results, say),
    ]


def full_report(results: Results, say: Words, *, appendix: bool = False) -> list[Block]:
    blocks = [Heading(title(results), 1), *findings_section(results, say)]
    for group in results.groups:
        blocks += [*score_section(group, say), *flag_blocks(group, say), *language_blocks(group, say)]
    blocks += [*contrast_blocks(results, say), *resample_blocks(results, say), *caveats_section(results, say)]
    blocks += [block for group in results.groups for block in detail_blocks(group, say)]
    blocks += [*judging_blocks(results, say), *condition_blocks(results, say)]
    return [*blocks, *(appendix_blocks(results, say) if appendix else ())]
