"""The holes in a table, which the report owns up to by itself."""

from trapbench.analysis.results import Results
from trapbench.core.wording import Words
from trapbench.report.caveats import conditions, samples, sources, verdicts
from trapbench.report.document import Block, Bullets, section

_KINDS = (
    conditions.origins,
    conditions.imported,
    conditions.hidden,
    conditions.drafted,
    samples.unfinished,
    samples.too_few,
    samples.identical,
    samples.merged,
    samples.lost_context,
    verdicts.left_out,
    verdicts.void,
    verdicts.unlike,
    verdicts.judges,
    verdicts.unread,
    verdicts.unsettled,
    verdicts.unscored,
    samples.cut_replies,
    conditions.levels,
    conditions.settings,
    sources.of_rows,
    sources.of_judges,
    conditions.language,
)


def caveats(results: Results, say: Words) -> list[str]:
    return list(dict.fromkeys(sentence for kind in _KINDS for sentence in kind(results, say)))


def caveats_section(results: Results, say: Words) -> list[Block]:
    return section(say("Caveats"), Bullets(caveats(results, say)))
