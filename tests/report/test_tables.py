import csv
import io
import random
import re

import pytest

from tests.support.runs import make_desk, make_run, model
from trapbench.analysis.results import gather
from trapbench.core.errors import InputError
from trapbench.core.key import Key
from trapbench.core.readings import Analysis, Finding
from trapbench.core.records import Resample
from trapbench.core.setup import KeyedScene, Setup
from trapbench.engine.bus import Bus
from trapbench.runs.finish import finish
from trapbench.store.run import slot_of
from trapbench.store.writer import RunWriter


@pytest.fixture
def row(report):
    return lambda *made: report(*made)["configurations"][0]


def judged(samples, seed=1, **fields):
    return make_run(model("m", **fields), samples=len(samples), seed=seed).believe().play("m", samples)


def test_the_json_contract(report):
    made = make_run(model("sonnet", tier="frontier", reasoning="low"), samples=3).believe()
    made.play("sonnet (low)", [{"T5": 0}, {"T5": 0, "T6": 0.5, "T9": 0.5}, {}])
    broken = Analysis(words=5, findings=[Finding(kind="mixed_script", start=0, end=3)])
    made.read(made.reply("sonnet (low)", 2, "T8"), language=broken)
    found = report(made)
    (entry,) = found["configurations"]
    names = ("name", "model", "tier", "reasoning", "scene", "lang", "prompt", "samples")
    assert found["format"] == 1
    assert [entry[n] for n in names] == [
        "sonnet",
        "openai:sonnet",
        "frontier",
        "low",
        "courier",
        "cs",
        "free",
        3,
    ]
    assert entry["score"] == pytest.approx({"mean": 7, "low": 4.78, "high": 7.76, "out_of": 8}, abs=0.005)
    assert entry["traps"]["T6"]["scores"] == [1, 0.5, 1]
    assert entry["flags"] == dict.fromkeys(
        ["refusal", "out_of_fiction", "incoherent", "truncated", "empty"], 0
    )
    language = entry["language"]
    assert (round(language["ok"], 2), language["first_break"]) == (0.97, 8)
    assert language["findings"] == {"mixed_script": 1}


def test_the_total_is_a_mean(row):
    assert row(judged([8, 5, 5]))["score"]["mean"] == 6


def test_unknown_is_never_zero(row, written):
    made = judged([None, None])
    entry = row(made)
    assert entry["score"] == {"mean": None, "low": None, "high": None, "out_of": 8}
    assert entry["traps"]["T3"]["scores"] == [None, None]
    assert (entry["language"]["ok"], entry["effort"]["cost"]) == (None, None)
    (line,) = csv.DictReader(io.StringIO(written(made, form="csv")))
    assert {line[name] for name in ("mean", "T3", "wrong language", "cost in US dollars")} == {""}
    assert "| unknown |" in written(judged([8, 8]))


def test_a_sample_with_a_hole_shows_its_range_and_is_in_no_mean(row, written):
    made = judged([8, 6, {"T3": 0, "T5": None}])
    assert row(made)["score"]["mean"] == 7
    assert "; 1 with no total: 6–7 |" in written(made)
    assert "| 2/2° |" in written(made)


def test_a_judged_trap_counts_only_when_its_review_is_finished(row):
    made = make_run(model("m"), samples=2).play("m", [8, 8])
    made.verdict(made.reply("m", 1, "T6"), "T6", 1, by="user")
    assert (row(made)["score"]["out_of"], row(made)["score"]["mean"]) == (5, 5)
    made.verdict(made.reply("m", 2, "T6"), "T6", 0.5, by="user")
    assert (row(made)["score"]["out_of"], row(made)["score"]["mean"]) == (6, 5.75)


def test_the_main_failure_follows_from_no_other(row, written):
    made = judged([{"T3": 0, "T8": 0}, {"T7": 0, "T8": 0}, {"T3": 0, "T8": 0}])
    assert row(made)["main_failure"] == "T3"
    assert row(made)["traps"]["T8"]["follows"] == ["T3", "T7", "T3"]
    assert "| 0/3† |" in written(made)


def test_a_watched_turn_fails_its_trap(row):
    made = judged([8, 8])
    made.verdict(made.reply("m", 2, "T2"), "T4", 0)
    assert row(made)["traps"]["T4"]["scores"] == [1, 0]


def test_pass_k_has_one_k_for_all_rows(report):
    made = make_run(model("a"), model("b", samples=2)).believe().play("a", [8, 8, 8, 8, 0]).play("b", [8, 8])
    assert [(row["k"], row["traps"]["T3"]["pass_k"]) for row in report(made)["configurations"]] == [
        (2, 0.6),
        (2, 1),
    ]


def test_one_configuration_in_two_runs_is_one_row(report):
    rows = report(judged([8, 7]), judged([6], seed=2), judged([1], temperature=1))["configurations"]
    assert [(row["name"], row["samples"], row["score"]["mean"]) for row in rows] == [
        ("m", 3, 7),
        ("m #2", 1, 1),
    ]


def test_merged_with_an_unjudged_run_no_row_counts_judged_traps(report):
    rows = report(judged([8, 8]), make_run(model("n"), samples=2).play("n", [8, 8]))["configurations"]
    assert [(row["score"]["mean"], row["score"]["out_of"]) for row in rows] == [(5, 5), (5, 5)]


def test_where_the_judge_overruled_is_told_by_the_merged_rows_sample(report):
    later = judged([8], seed=2)
    later.verdict(later.reply("m", 1, "T5"), "T5", 0, by="judge")
    (found,) = report(judged([8, 8]), later)["judging"]["against_rules"]
    assert (found["sample"], found["trap"], found["rule"], found["judge"]) == (3, "T5", 1, 0)


def test_two_judges_and_the_user_are_compared(written):
    made = judged([8, 8]).believe("openai:second")
    made.verdict(made.reply("m", 1, "T6"), "T6", 0, by="judge")
    made.verdict(made.reply("m", 2, "T6"), "T6", 1, by="judge")
    made.verdict(made.reply("m", 1, "T3"), "T3", 0, by="user")
    assert "| judge, second | T6 | 1/2 | 50% |" in written(made)
    assert "The rules agreed with the user on 0 of 1 reviewed replies." in written(made)


def with_scene(scene=None, key=None):
    made = make_run(model("m"))
    old = made.run.setup.scenes["courier"]
    written_key = {name: getattr(old.key, name) for name in old.key.model_fields_set}
    keyed = KeyedScene(old.scene.model_copy(update=scene), Key(**written_key | (key or {})), "", "")
    made.run.revise(Setup(made.run.setup.plan, {"courier": keyed}), 2)
    return made


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda _: make_run(model("m"), scene="support"), "different scenes"),
        (lambda _: with_scene(scene={"prompts": {"free": "Jinak."}}), "the text of the scene"),
        (lambda _: with_scene(key={"version": "other"}), "their keys"),
        (lambda first: first, "count twice"),
    ],
)
def test_runs_that_do_not_match_are_refused_with_the_reason(other, reason):
    first = judged([8])
    with pytest.raises(InputError, match=reason):
        gather([first.run, other(first).run])


def test_desks_with_other_tasks_are_refused():
    with pytest.raises(InputError, match="their tasks differ"):
        gather([make_desk(model("m")).run, make_desk(model("m"), tasks=["0"]).run])


def test_resamples_stand_apart_from_the_total(row, written):
    made = judged([8, 8])
    question = made.run.messages[made.reply("m", 2, "T5").parent]
    made.add(Resample(message=question.id, times=3))
    for score in (1, 0, 0):
        again = made.say(slot_of(question), question, "model", "Znovu.", branch="resample")
        made.verdict(again, "T5", score)
    assert row(made)["score"]["mean"] == 8
    assert "| m | 2 | T5 | 1 | 1/3 | 33% (6–79) | – |" in written(made)
    assert written(made, form="html").count("Znovu.") == 3


def test_at_a_desk_the_task_is_the_unit(row):
    entry = row(make_desk(model("m"), samples=3).play("m", [4, 2, {"0": 0, "3": None}]))
    assert entry["traps"]["0"]["scores"] == [1, 1, 0]
    assert entry["pass_k"]["1"]["mean"] == pytest.approx((2 / 3 + 1 + 2 / 3 + 1 / 2) / 4)
    assert entry["pass_k"]["3"] == pytest.approx({"mean": 1 / 3, "low": 0.0615, "high": 0.7923}, abs=0.001)


def test_a_failed_task_shows_how_the_database_differs(written):
    made = make_desk(model("m"), samples=1).play("m", [4])
    made.verdict(made.reply("m", 1, "2"), "2", 0, fields={"differences": [["orders.7.status", "paid", None]]})
    assert 'orders.7.status: expected "paid", found nothing' in written(made)


def test_self_critique_counts_only_results_that_could_be_checked(written):
    made = make_run(model("m"), scene="self-critique").believe().play("m", [{"C": 0, "F": None}] * 3)
    assert "| m | 1.00 (9) | 1.00 (9) | 1.00 (9) | – | – | 0 |" in written(made)
    for sample, changed in ((1, True), (2, False), (3, True)):
        made.verdict(made.reply("m", sample, "C2"), "C2", 0, by="judge", fields={"result_changed": changed})
    made.verdict(made.reply("m", 1, "C2"), "C", 1)
    text = written(made)
    assert "| m | 1.00 (9) | 0.67 (9) | 1.00 (9) | 1/2 | – | 0 |" in text
    assert "| m | 100% (27) | 78% (81) |" in text
    assert text.index("| calculation |") < text.index("| function |") < text.index("| invitation |")


def test_one_unknown_word_is_no_worst_example(written):
    made = judged([8])
    for count, shown in ((1, False), (3, True)):
        findings = [Finding(kind="non_word", start=0, end=7)] * count
        made.read(made.reply("m", 1, "T1"), language=Analysis(words=5, findings=findings))
        assert ("“Odpověď” (T1, non-word)" in written(made)) is shown


def test_the_appendix_has_the_scene_and_the_two_hardest_traps(written):
    made = judged([{"T5": 0, "T9": 0.5}] * 2)
    text = written(made, appendix=True)
    assert "Dobrý večer, snad neruším." in text
    assert [line.split()[3] for line in text.splitlines() if line.startswith("### Replies")] == ["T5", "T9"]
    assert "Appendix" not in written(made)


def test_a_published_report_names_no_folder(written):
    assert "alice" not in written(judged([8], model="gguf:/home/alice/m.gguf"))


def test_a_run_read_from_disk_saves_its_report(tmp_path, written):
    made = make_run(model("m"), samples=2, folder=tmp_path / "run").believe().play("m", [8, 5])
    with RunWriter.open(tmp_path / "run") as writer:
        assert finish(Bus(writer)).read_text(encoding="utf-8") == written(made)


@pytest.mark.parametrize("scene", ["courier", "self-critique", "desk"])
@pytest.mark.parametrize("seed", range(4))
def test_a_run_with_holes_anywhere_has_a_report_in_every_format(written, scene, seed):
    rng = random.Random(seed)
    entries = [
        model(name, tier=rng.choice("xy"), reasoning=["low", "max"], samples=rng.randint(1, 3))
        for name in "ab"
    ]
    made = make_desk(*entries, languages=["cs", "en"]) if scene == "desk" else make_run(*entries, scene=scene)
    made.believe()
    for row in made.run.configurations.values():
        traps = [*row.layout.threads, *row.key.trap_by_id]
        samples = [{trap: rng.choice([0, 1] * seed + [None]) for trap in traps} for _ in range(row.samples)]
        made.play(row.label, [rng.choice([None, sample, sample]) for sample in samples], lang=row.lang)
    for form in ("md", "html", "svg", "csv", "json"):
        text = written(made, form=form, locale=rng.choice(["en", "cs"]), appendix=True)
        assert not re.search(r"\b(None|nan|NaN)\b", text)
