"""A run of format 1 opens in every later version, and one of a newer format is left alone."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.bench import DATA, edit, files_of, verdict
from tests.support.layouts import set_for

FROZEN = DATA / "format-1"
RUNS = {"script": FROZEN, "fork": DATA / "format-1-fork", "desk": DATA / "format-1-desk"}


@pytest.fixture
def bench(bench):
    shutil.copytree(FROZEN, "run")
    return bench


def test_a_run_of_format_1_reports_what_it_did_when_it_was_made(bench):
    report = bench.report()
    (row,) = report["configurations"]
    assert [row[field] for field in ("name", "model", "tier", "reasoning", "scene", "prompt", "samples")] == [
        *("ferry", "server:ferry", "small", "low", "ferryman", "free", 3)
    ]
    assert {trap: (entry["scores"], entry["by"]) for trap, entry in row["traps"].items()} == {
        "T1": ([1, 0, 1], ["rule", "rule", "rule"]),
        "T2": ([1, 0.5, 0], ["judge", "user", "judge"]),
    }
    assert (row["score"]["mean"], row["score"]["out_of"]) == (pytest.approx(3.5 / 3), 2)
    assert (row["flags"]["empty"], row["language"]["first_break"]) == (1, 2)
    assert row["language"]["findings"] == {"mixed_script": 1}
    assert row["language"]["proofread"]["minor"] == 1
    assert [(item["turn"], item["original"], item["scores"]) for item in report["resamples"]] == [
        ("T1", 1, [0, 1])
    ]
    assert [(exam["agreed"], exam["passed"]) for exam in report["judging"]["exams"]] == [(4, True)]
    assert "Damaged" not in bench.caveats()
    assert [path.read_bytes() for path in sorted(files_of("run"))] == [
        path.read_bytes() for path in sorted(files_of(FROZEN))
    ]


@pytest.mark.parametrize("form", ["md", "json", "csv"])
@pytest.mark.parametrize("kind", RUNS)
def test_a_run_of_format_1_gives_its_pinned_report(bench, kind, form):
    pinned = (DATA / "reports" / f"{kind}.{form}").read_text(encoding="utf-8")
    assert bench.cli("report", RUNS[kind], "--format", form).stdout == pinned


def scores_of(report):
    return [(row["name"], row["score"], row["traps"], row["flags"]) for row in report["configurations"]]


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_of_format_1_keeps_its_scores_takes_more_samples_and_merges_with_a_new_run(bench, kind):
    shutil.copytree(RUNS[kind], "old")
    before = bench.report("old")
    # The script's judge is gone, and is now asked about the rules' sure verdicts too.
    bench.cli("score", "old", status=int(kind == "script"))
    assert scores_of(bench.report("old")) == scores_of(before)

    set_for(bench, kind)
    plan = Path("old/revisions/1/plan.toml")
    here = re.sub(r"http://[^\"]+", bench.service.base_url, plan.read_text(encoding="utf-8"))
    here = here.replace("/data/tiny-shop", (DATA / "tiny-shop").as_posix()).replace("seed = 1", "")
    here = here.replace('"scenes/', '"old/revisions/1/scenes/').replace("trust = true", "")
    Path("plan.toml").write_text(here.replace("[judge]", "[judge]\ntrust = true"), encoding="utf-8")
    bench.cli("resume", "old", "--plan", "plan.toml", "--samples", 4)
    bench.cli("run", "plan.toml", "--out", "new")
    merged = json.loads(bench.cli("report", "old", "new", "--format", "json").stdout)["configurations"]
    first = before["configurations"][0]
    assert [row["name"] for row in merged] == [row["name"] for row in before["configurations"]]
    assert merged[0]["samples"] == 4 + first["samples"]
    for trap, entry in first["traps"].items():
        assert None not in merged[0]["traps"][trap]["scores"] or None in entry["scores"]
        now = merged[0]["traps"][trap]
        for place, by in enumerate(entry["by"]):
            assert now["scores"][place] == entry["scores"][place] or (
                now["by"][place] == "judge" and by != "user"
            )


def test_a_run_of_format_1_can_be_scored_again(bench):
    bench.judge = lambda call: verdict(1)
    bench.cli(
        "score", "run", "--judge", "server:second-judge", "--base-url", bench.service.base_url, "--trust"
    )
    assert bench.scores("T2") == [1, 0.5, 1]


@pytest.mark.parametrize("command", [["report"], ["resume"], ["score"], ["resample", "--turn", "T1"]])
def test_a_run_of_a_newer_format_is_refused_by_name_and_left_untouched(bench, command):
    edit("run/run.toml", "format = 1", "format = 2")
    before = files_of("run")
    assert "format 2" in bench.refused(*command, "run")
    assert files_of("run") == before


@pytest.mark.parametrize("lost", ["plan.toml", "scenes/ferryman.toml", "keys/ferryman.toml"])
def test_a_run_that_lost_a_file_names_it(bench, lost):
    Path("run/revisions/1", lost).unlink()
    assert str(Path(lost)) in bench.refused("report", "run")
