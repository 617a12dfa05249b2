"""One line for each configuration, in the form that Excel opens rightly."""

import csv
import io

from trapbench.analysis.language import KINDS
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.text import one_line
from trapbench.core.wording import Words

Value = str | float | None


def _values(row: Row, traps: list[str], say: Words) -> list[tuple[str, Value]]:
    configuration, language, effort = row.configuration, row.language, row.effort
    estimate, interval = row.estimate, row.estimate.interval
    return [
        (say("name"), row.name),
        (say("model"), configuration.spec.public_model),
        (say("tier"), row.tier),
        (say("reasoning"), configuration.reasoning),
        (say("scene"), configuration.scene.id),
        (say("lang"), configuration.lang),
        (say("prompt"), say.text(configuration.prompt)),
        (say("samples"), len(row.samples)),
        (say("samples with no total"), len(row.side.holes)),
        (say("mean"), estimate.mean),
        (say("low"), interval.low if interval else None),
        (say("high"), interval.high if interval else None),
        (say("out of"), estimate.out_of),
        # Means, since Excel would read "2/3" as a date.
        *((trap, row.tallies[trap].mean if trap in row.tallies else None) for trap in traps),
        (say("main failure"), row.main_failure),
        (say("median words"), effort.reply_words),
        (say("median reasoning tokens"), effort.reasoning_tokens),
        *((say.term(flag), count) for flag, count in row.flags.items()),
        (say("no breaks"), language.ok),
        (say("first break"), row.earliest_onset.language),
        ("fastText", language.fasttext),
        *((say.term(kind), language.findings[kind] if language.replies else None) for kind in KINDS),
        (say("cost in US dollars"), effort.cost),
        (say("neutral turns"), configuration.padding),
        (say("sound sentences"), language.sound),
        *((say.term(name), count and count.replies) for name, count in row.habits.items()),
        (say("typical first break"), row.typical_onset.language),
    ]


def _cell(value: Value, say: Words) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        number = f"{value:.6f}".rstrip("0").rstrip(".")
        return number.replace(".", ",") if say.locale == "cs" else number
    text = one_line(value)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def csv_report(results: Results, say: Words) -> str:
    traps = list(dict.fromkeys(trap for row in results.rows for trap in row.tallies))
    lines = [_values(row, traps, say) for row in results.rows]
    # Excel needs the byte order mark to see UTF-8, and semicolons where the comma is decimal.
    out = io.StringIO()
    out.write("\ufeff")
    writer = csv.writer(out, delimiter=";" if say.locale == "cs" else ",", lineterminator="\n")
    writer.writerow(_cell(heading, say) for heading, _ in lines[0])
    writer.writerows([_cell(value, say) for _, value in line] for line in lines)
    return out.getvalue()
