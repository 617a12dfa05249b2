"""The words that go with each metric."""

from trapbench.analysis.comparison import Comparison
from trapbench.analysis.metrics import PASS_RATES, TOTALS, Metric
from trapbench.analysis.results import Group
from trapbench.analysis.rows import Row
from trapbench.core.wording import NOTHING, Words
from trapbench.report.document import Cell, Column
from trapbench.report.names import PARTLY_SCORED, trap_title


class Points:
    def column(self, group: Group, say: Words) -> Column:
        out_of = len(group.counted)
        return Column(
            say("Total of {out_of} (95% interval)", out_of=out_of), short=say("of {out_of}", out_of=out_of)
        )

    def total(self, row: Row, say: Words) -> Cell:
        """For a table, with what was left out of it."""
        mean, holes = row.estimate.mean, row.side.holes
        text = self._with_interval(say.number(mean), row, say)
        if not holes:
            return Cell(text, mean, short=say.number(mean))
        span = f"{say.score(min(least for least, _ in holes))}–{say.score(max(most for _, most in holes))}"
        rest = say("{count} with no total: {span}", count=len(holes), span=span)
        if mean is None:
            return Cell(rest, short=NOTHING)
        return Cell(f"{text}; {rest}", mean, short=say.number(mean) + PARTLY_SCORED)

    def figure(self, row: Row, say: Words) -> Cell:
        """For the curve, which has room only for a mark on what was left out."""
        mean, marks = row.estimate.mean, PARTLY_SCORED if row.estimate.left_out else ""
        return Cell(self._with_interval(say.number(mean), row, say) + marks, mean, marks)

    def score(self, row: Row, say: Words) -> str:
        """For a sentence."""
        score = say("{mean} of {out_of}", mean=say.number(row.estimate.mean), out_of=row.estimate.out_of)
        return self._with_interval(score, row, say)

    @staticmethod
    def _with_interval(text: str, row: Row, say: Words) -> str:
        return f"{text} ({say.span(row.estimate.interval)})" if row.estimate.interval else text

    def amount(self, number: str, say: Words) -> str:
        return say("{amount} points", amount=number)

    def ticks(self, group: Group, say: Words) -> list[tuple[float, str]]:
        points = len(group.counted)
        return [(point / points, str(point)) for point in range(0, points + 1, 1 + points // 13)]

    def difference_heading(self, say: Words) -> str:
        return say("Total (95% interval)")

    def where_widest(self, gap: Comparison, say: Words) -> list[str]:
        item, higher, lower = gap.widest
        values = {"higher": say.percent(higher), "lower": say.percent(lower)}
        trap = trap_title(gap.first[0].layout.items[item], say)
        return [
            say(
                "The gap is widest on the trap {trap}: {higher} of its points against {lower}.",
                trap=trap,
                **values,
            )
        ]

    def unranked(self, say: Words) -> str:
        return say("No row is ranked: a comparison needs two rows with at least two whole samples each.")

    def needs_judge(self, names: str, say: Words) -> str:
        return say(
            "With no believed judge, these traps count as unscored and are in no total: {names}.", names=names
        )

    def one_sample(self, rows: str, say: Words) -> str:
        return say("Only one sample, so no interval and no rank: {rows}. One run is noise.", rows=rows)

    def left_out(self, rows: str, say: Words) -> str:
        return say(
            "Some samples have an unscored trap, and so no total ({rows}). The mean is of the others, and no "
            "difference is claimed that they could reverse.",
            rows=rows,
        )


class PassRate:
    def column(self, group: Group, say: Words) -> Column:
        return Column("pass^1")

    def total(self, row: Row, say: Words) -> Cell:
        return Cell(self.score(row, say), row.estimate.share)

    figure = total

    def score(self, row: Row, say: Words) -> str:
        return say.rate(row.estimate.pass_k[1])

    def amount(self, number: str, say: Words) -> str:
        return say("{amount} percentage points", amount=number)

    def ticks(self, group: Group, say: Words) -> list[tuple[float, str]]:
        return [(quarter / 4, say.percent(quarter / 4)) for quarter in range(5)]

    def difference_heading(self, say: Words) -> str:
        return say("pass^1, task by task (95% interval)")

    def where_widest(self, gap: Comparison, say: Words) -> list[str]:
        """One task among many says nothing."""
        return []

    def unranked(self, say: Words) -> str:
        return say("No row is ranked: a comparison needs two rows with at least two scored tasks in common.")

    def needs_judge(self, names: str, say: Words) -> str:
        return say("These tasks need a believed judge, and are in no pass^k: {names}.", names=names)

    def one_sample(self, rows: str, say: Words) -> str:
        return say("Only one sample of each task, so nothing is known of reliability: {rows}.", rows=rows)

    def left_out(self, rows: str, say: Words) -> str:
        return say(
            "Some conversations are unscored ({rows}). A task with fewer than k scored ones is left out "
            "of pass^k.",
            rows=rows,
        )


SCALES: dict[Metric, Points | PassRate] = {TOTALS: Points(), PASS_RATES: PassRate()}
