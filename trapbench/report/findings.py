"""The report's opening sentences. They claim only what the samples support."""

from collections.abc import Iterator

from trapbench.report import comparisons
from trapbench.report.comparisons import Comparison
from trapbench.report.results import Group, Results
from trapbench.report.statistics import run_off_samples
from trapbench.report.wording import Words


def group_title(group: Group, say: Words) -> str:
    scene = group.stage.scene
    return say(
        "{scene}, prompt {prompt}, {lang}",
        scene=scene.title or scene.id,
        prompt=group.prompt,
        lang=group.lang,
    )


class Findings:
    def __init__(self, results: Results, say: Words) -> None:
        self._say = say
        self.compared = 0
        self.sentences: list[str] = []
        for group in results.groups:
            opening = f"{group_title(group, say)}: " if len(results.groups) > 1 else ""
            for number, sentence in enumerate(self._about(group)):
                self.sentences.append(sentence if number else opening + sentence)
        self.sentences += self._across(comparisons.prompt_gaps(results), "prompt")
        self.sentences += self._across(comparisons.language_gaps(results), "lang")
        if self.compared:
            self.sentences.append(
                say(
                    "Pairs compared: {count}. Each has an approximate 95% interval, so among many, "
                    "one may still differ by chance.",
                    count=self.compared,
                )
            )

    def _about(self, group: Group) -> Iterator[str]:
        say = self._say
        with_mean = [row for row in group.rows if row.mean is not None]
        if not group.counted:
            if not group.left_out:
                yield say("This scene has no total; its tables are below.")
            else:
                yield say("No trap counts towards a total until a judge or a review has scored it.")
        elif not with_mean:
            yield say("No sample is scored in full yet, so there is nothing to compare.")
        elif len(group.rows) == 1:
            yield say(
                "{row} scored {score}. One row has nothing to be compared with.", **self._scored(group, 0)
            )
        elif not (gaps := comparisons.against_best(group)):
            yield say("No row is ranked: a comparison needs two rows with at least two whole samples each.")
        else:
            yield from self._tiers(group)
            yield from self._best(group, gaps)
            yield from self._reasoning(group)

    def _scored(self, group: Group, place: int) -> dict[str, str]:
        say, row = self._say, group.rows[place]
        if group.stage.scene.desk:
            return {"row": row.label, "score": say.rate(row.pass_k_over_tasks(1))}
        score = say("{mean} of {out_of}", mean=say.number(row.mean), out_of=row.out_of)
        return {"row": row.label, "score": f"{score} ({say.span(row.interval)})" if row.interval else score}

    def _tiers(self, group: Group) -> Iterator[str]:
        say = self._say
        for gap in comparisons.tier_gaps(group):
            self.compared += 1
            names = {"higher": gap.first[0].tier, "lower": gap.second[0].tier}
            if not comparisons.is_tier_above(gap):
                yield say("The tiers {higher} and {lower} are not separated.", **names)
                continue
            sentence = say(
                "The tier {higher} is above {lower}, by {gap} points.", **names, gap=say.gap(gap.difference)
            )
            if not gap.at_desk:
                trap, higher, lower = comparisons.separating_trap(gap)
                sentence += " " + say(
                    "The trap that separates them most is {trap}: {higher} against {lower}.",
                    trap=group.trap_name(trap),
                    higher=say.percent(higher),
                    lower=say.percent(lower),
                )
            yield sentence

    def _best(self, group: Group, gaps: list[Comparison]) -> Iterator[str]:
        say, best = self._say, gaps[0].first[0]
        self.compared += len(gaps)
        sentence = say("{row} has the highest mean, {score}.", **self._scored(group, group.rows.index(best)))
        if below := [gap.second[0].label for gap in gaps if gap.sign > 0]:
            sentence += " " + say("Clearly below it: {rows}.", rows=", ".join(below))
        yield sentence
        close = [gap for gap in gaps if gap.sign <= 0]
        if not close:
            return
        reaches = [
            say("{row} (at most {points} below)", row=gap.second[0].label, points=say.number(gap.reach.high))
            for gap in close
            if gap.reach
        ]
        yield say("Not separated from it: {rows}.", rows=", ".join(reaches))
        if not close[0].at_desk:
            yield from self._run_off(max(close, key=lambda gap: gap.second[0].mean or 0))

    def _run_off(self, gap: Comparison) -> Iterator[str]:
        best, rival = gap.first[0], gap.second[0]
        points = max(1.0, (best.mean or 0) - (rival.mean or 0))
        if samples := run_off_samples(best.totals, rival.totals, points, best.out_of):
            yield self._say(
                "A run-off between {best} and {rival} would take about {samples} fresh samples each "
                "to show a true gap of {points} four times in five.",
                best=best.label,
                rival=rival.label,
                samples=samples,
                points=self._say.number(points),
            )

    def _reasoning(self, group: Group) -> Iterator[str]:
        say = self._say
        gaps = [
            gap
            for gap in comparisons.level_gaps(group)
            if gap.difference and not comparisons.obstacle(gap.first[0], gap.second[0])
        ]
        self.compared += len(gaps)
        for gap in gaps:
            higher, lower = gap.first[0], gap.second[0]
            yield self._verdict(gap, higher.label, lower.label)
        if len(gaps) < 2 or gaps[0].at_desk:
            return
        self.compared += 1
        effect = comparisons.reasoning_effect(gaps)
        values = {
            "count": len(gaps),
            "gap": say.signed(effect.mean),
            "p": say.number(max(effect.p, 0.001), 3),
        }
        if effect.sign > 0:
            yield say("Over all {count} models, more reasoning helped: {gap} points (p = {p}).", **values)
        elif effect.sign < 0:
            yield say("Over all {count} models, more reasoning did harm: {gap} points (p = {p}).", **values)
        else:
            yield say(
                "Over all {count} models, the levels are not separated: {gap} points (p = {p}).", **values
            )

    def _across(self, gaps: list[Comparison], by: str) -> Iterator[str]:
        for gap in (gap for gap in gaps if gap.difference):
            self.compared += 1
            first, second = (
                f"{row.label} [{getattr(row.configuration, by)}]" for row in (*gap.first, *gap.second)
            )
            yield self._verdict(gap, first, second)

    def _verdict(self, gap: Comparison, first: str, second: str) -> str:
        say = self._say
        values = {"first": first, "second": second, "gap": say.gap(gap.reach)}
        if gap.sign > 0:
            return say("{first} is above {second}: {gap} points.", **values)
        if gap.sign < 0:
            return say("{first} is below {second}: {gap} points.", **values)
        return say("{first} and {second} are not separated: {gap} points.", **values)
