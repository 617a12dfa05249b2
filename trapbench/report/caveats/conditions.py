"""Caveats about rows that were not made alike."""

import json
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import combinations

from trapbench.analysis.claims import levels_by_model, obstacle
from trapbench.analysis.results import Results
from trapbench.analysis.rows import Row
from trapbench.core.model_spec import ModelSpec
from trapbench.core.phrase import marked
from trapbench.core.records import Departure
from trapbench.core.wording import Words
from trapbench.models.samplers import samplers_of, with_samplers
from trapbench.report.names import row_counts, rows_where, scene_title
from trapbench.scoring.judge.families import is_same_family


def origins(results: Results, say: Words) -> Iterator[str]:
    if rows := rows_where(results, say, lambda row: row.configuration.spec.provider == "written"):
        yield say(
            "These rows are written examples, not the results of real models: {rows}. A model wrote them, "
            "and their judged traps are model-labelled.",
            rows=rows,
        )
    if rows := rows_where(results, say, lambda row: row.configuration.spec.provider == "hand"):
        yield say(
            "Run by hand, so under different conditions than a called model: {rows}. A chat window may add "
            "its own prompt, memory and sampling.",
            rows=rows,
        )


def _departs(departure: Departure, row: Row) -> bool:
    return any(departure in message.departures for _, message, _ in row.messages)


def imported(results: Results, say: Words) -> Iterator[str]:
    sentences: dict[Departure, str] = {
        "no_premise": marked(
            "Some imported chats do not hold the premise, so what the model was told is not known: {rows}."
        ),
        "changed_premise": marked("Some imported chats were played under a changed premise: {rows}."),
        "told_more": marked(
            "In some imported chats the model was told something beside the premise: {rows}."
        ),
        "second_character": marked(
            "In some imported chats a second character speaks, which the model saw too: {rows}."
        ),
        "several_models": marked("Some imported chats were answered by more than one model: {rows}."),
    }
    for departure, sentence in sentences.items():
        if rows := rows_where(results, say, partial(_departs, departure)):
            yield say.later(sentence).format(rows=rows)


def hidden(results: Results, say: Words) -> Iterator[str]:
    shown = {sample.configuration.label for row in results.rows for sample in row.samples}
    if absent := results.hidden - shown:
        yield say.counted(
            "{count} further row was played, and is left out of this table.",
            "{count} further rows were played, and are left out of this table.",
            len(absent),
        )
    if rows := say.listed(sorted(results.hidden & shown)):
        yield say(
            "These rows are hidden in one of the runs, whose samples of them are left out: {rows}.", rows=rows
        )


def drafted(results: Results, say: Words) -> Iterator[str]:
    for scene in (keyed.scene for keyed in results.scenes):
        if drafter := scene.drafted_by:
            yield say(
                "The traps of “{scene}” were drafted by {model}.",
                scene=scene_title(scene, say),
                model=drafter,
            )
            if rows := rows_where(results, say, partial(_is_related, scene.id, drafter)):
                yield say(
                    "The drafter is a contestant or of its family, which may favour: {rows}.", rows=rows
                )


def _is_related(scene: str, drafter: str, row: Row) -> bool:
    return row.configuration.scene.id == scene and is_same_family(drafter, row.configuration.spec.model)


def _reasons_though_off(row: Row) -> bool:
    return row.configuration.level == "off" and bool(
        row.effort.reasoning_tokens or row.effort.reasoning_characters
    )


def levels(results: Results, say: Words) -> Iterator[str]:
    if rows := rows_where(results, say, lambda row: row.configuration.cannot_reason):
        yield say(
            "These models do not reason, so each has one row and not one for each level: {rows}.", rows=rows
        )
    if rows := rows_where(results, say, _reasons_though_off):
        yield say("These rows reasoned, though their level is off: {rows}.", rows=rows)
    models = (by_level for group in results.groups for by_level in levels_by_model(group))
    for lower, higher in (pair for by_level in models for pair in combinations(by_level.values(), 2)):
        cause = obstacle(higher, lower)
        if cause == "same_request":
            yield say(
                "{lower} and {higher} came out as the same request, so their reasoning is not compared.",
                lower=lower.label,
                higher=higher.label,
            )
        elif cause:
            yield say(
                "{higher} shows about the same amount of reasoning as {lower}, or less, so nothing is "
                "claimed about its effect.",
                lower=lower.label,
                higher=results.full_label(higher, say.text),
            )


def _players_of(row: Row) -> Hashable:
    return frozenset(run.setup.plan.player.model for run in row.runs if run.setup.plan.player)


def _other_fields(spec: ModelSpec) -> str:
    return json.dumps(
        with_samplers(spec.provider, spec.request, dict.fromkeys(samplers_of(spec))), sort_keys=True
    )


def settings(results: Results, say: Words) -> Iterator[str]:
    readers: dict[str, Callable[[Row], Hashable]] = {
        say("temperature"): lambda row: row.effort.temperature,
        "max_tokens": lambda row: row.configuration.spec.max_tokens,
        "reasoning_tokens": lambda row: row.configuration.spec.reasoning_tokens,
        "cache_type": lambda row: row.configuration.spec.cache_type or "f16",
        say("samplers"): lambda row: frozenset(samplers_of(row.configuration.spec).items()),
        say("request fields"): lambda row: _other_fields(row.configuration.spec),
        say("number of samples"): lambda row: len(row.samples),
        say("simulated customer"): _players_of,
    }
    tables = [[row for row in group.rows if row.effort.calls] for group in results.groups]
    # A row is also compared with its twin under another prompt or language, which another run may have made.
    twins: dict[str, list[Row]] = {}
    for row in (row for table in tables for row in table):
        twins.setdefault(row.label, []).append(row)
    differing = [
        name
        for name, read in readers.items()
        if any(len(set(map(read, rows))) > 1 for rows in (*tables, *twins.values()))
    ]
    if differing:
        yield say("The rows ran under different conditions: {settings}.", settings=", ".join(differing))


def _dropped_errors(row: Row) -> int:
    return row.language.proofread.dropped if row.language.proofread else 0


def language(results: Results, say: Words) -> Iterator[str]:
    read = [row for row in results.rows if row.language.replies]
    if read and all(row.language.fasttext is None for row in read) and not say.for_readers:
        yield say(
            "The fastText column is absent, since its model was not at hand. With a network, "
            "“trapbench score RUN” adds it."
        )
    if any(row.language.sound is None and not any(row.habits.values()) for row in read):
        yield say.advised(
            say("Some replies were read by an earlier version, with no sound sentences or habits."),
            say("“trapbench score RUN” adds them."),
        )
    czech = (row for row in read if row.configuration.lang == "cs" and row.language.sound is not None)
    if rows := say.listed(results.full_label(row, say.text) for row in czech if not row.language.has_grammar):
        fact = say(
            "Grammar was not checked in {rows}, since the Czech dictionary could not be fetched. Sound "
            "sentences are therefore too high, and habits too few.",
            rows=rows,
        )
        yield say.advised(fact, say("With a network, “trapbench score RUN” checks it."))
    for group in () if say.for_readers else results.groups:
        if any(row.habits["address_switch"] and not row.habits["wrong_gender"] for row in group.rows):
            yield say(
                "A wrong gender was not looked for, since {scene} gives no character_gender or "
                "player_gender.",
                scene=group.rows[0].configuration.scene.id,
            )
    proofread = {row.configuration.lang for row in read if row.language.proofread}
    examined = {exam.lang for run in results.runs for exam in run.proofreading_exams.values() if exam.passed}
    if unexamined := say.listed(sorted(proofread - examined)):
        yield say("The judge's proofreading in {languages} was not examined.", languages=unexamined)
    if rows := row_counts(results, say, _dropped_errors):
        yield say(
            "Some language errors that the judge marked are not in the reply, and were dropped ({rows}).",
            rows=rows,
        )
