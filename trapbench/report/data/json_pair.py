"""Two rows, for scripts."""

from collections.abc import Sequence
from typing import Any

from trapbench.analysis.pair import Pair
from trapbench.core.limits import FORMAT
from trapbench.core.wording import Words
from trapbench.report.caveats import caveats
from trapbench.report.data.json_report import comparison_entry, configuration_entry, json_text, rounded
from trapbench.report.sections.pair import sentence


def _entry(pair: Pair, say: Words) -> dict[str, Any]:
    first, second = (configuration_entry(pair.results.group_of(row), row) for row in pair.rows)
    run_off = pair.better_first.run_off if pair.gap.evidence and not pair.gap.sign else None
    preferred = pair.preferred(pair.answers)
    return {
        "sentence": sentence(pair, say),
        **comparison_entry(pair.gap),
        "run_off_samples": run_off and run_off.samples,
        "preferred": preferred and preferred._asdict(),
        "caveats": caveats(pair.results.only(pair.rows), say),
        "first": first,
        "second": second,
    }


def json_pairs(pairs: Sequence[Pair], say: Words) -> str:
    return (
        json_text(rounded({"format": FORMAT, "pairs": [_entry(pair, say) for pair in pairs]}), indent=2)
        + "\n"
    )
