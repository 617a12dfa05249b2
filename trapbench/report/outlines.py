"""Which sections each kind of report has, and in what order."""

from collections.abc import Callable, Iterable

from trapbench.analysis.pair import Pair
from trapbench.analysis.results import Results
from trapbench.core.wording import Words
from trapbench.report.caveats import caveats_section
from trapbench.report.document import Block, Heading, Paragraph
from trapbench.report.names import scene_title
from trapbench.report.sections.appendix import appendix
from trapbench.report.sections.conditions import conditions
from trapbench.report.sections.contrasts import prompts_and_languages, resamples
from trapbench.report.sections.findings import findings
from trapbench.report.sections.judging import judging
from trapbench.report.sections.pair import differences, pair_title, remarks, reply_blocks, sentence
from trapbench.report.sections.recall import recall_by_distance
from trapbench.report.sections.scores import details, scores, scores_with_language
from trapbench.report.sections.transcripts import transcripts

Section = Callable[[Results, Words], Iterable[Block]]
Outline = tuple[Section, ...]


def title(results: Results, say: Words) -> list[Block]:
    scenes = " · ".join(dict.fromkeys(scene_title(group.keyed.scene, say) for group in results.groups))
    return [Heading(say.text(results.runs[0].setup.plan.title) or f"trapbench: {scenes}", 1)]


CLAIMS: Outline = (findings, caveats_section)
SUMMARY: Outline = (findings, scores, recall_by_distance, resamples, caveats_section)
FULL: Outline = (
    title,
    findings,
    scores_with_language,
    recall_by_distance,
    prompts_and_languages,
    resamples,
    caveats_section,
    details,
    judging,
    conditions,
)
APPENDIX: Outline = (appendix,)
TRANSCRIPTS: Outline = (transcripts,)


def pair_summary(pair: Pair, say: Words) -> list[Block]:
    said = [Paragraph(text) for text in (sentence(pair, say), *remarks(pair, say))]
    return [*said, *differences(pair, say), *caveats_section(pair.results.only(pair.rows), say)]


def pair_report(pair: Pair, say: Words) -> list[Block]:
    return [Heading(pair_title(pair, say), 1), *pair_summary(pair, say), *reply_blocks(pair, say)]


def write(outline: Outline, results: Results, say: Words) -> list[Block]:
    return [block for section in outline for block in section(results, say)]
