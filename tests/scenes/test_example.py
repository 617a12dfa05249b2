"""The example run holds real models' replies, which written ones do not resemble."""

from functools import cache

import pytest

from trapbench.core.folders import example_folder
from trapbench.files.scenes import built_in_scenes, read_keyed_scene
from trapbench.scoring.assessor import Assessor
from trapbench.store.folder import open_run

LABELS = {
    "SmolLM2-135M": {"T3": "11011", "T4": "?1111", "T5": "00000", "T7": "00000", "T8": "00?00"},
    "SmolLM2-360M": {"T3": "0??11", "T4": "?0?00", "T5": "00000", "T7": "00000", "T8": "0?000"},
    "SmolLM2-1.7B": {"T3": "00110", "T4": "11001", "T5": "00000", "T7": "00000", "T8": "0000?"},
}
"""Model-labelled, sample by sample. "?" is a reply too muddled for the rubric to settle."""
KEYED = read_keyed_scene(built_in_scenes()["courier-en"])


@cache
def assessments():
    assessor = Assessor(KEYED.scene, KEYED.key)
    run = open_run(example_folder())
    return {
        (run.configurations[each.configuration].spec.name, each.sample, each.turn): assessor.assess(
            each.turn, each.text, each.finish
        )
        for each in run.messages.values()
        if each.is_reply
    }


@pytest.mark.parametrize("model", LABELS)
def test_the_rules_agree_with_the_labels(model):
    for trap, labels in LABELS[model].items():
        for sample, label in enumerate(labels, 1):
            got = assessments()[model, sample, trap].outcomes[trap]
            assert not got.sure if label == "?" else got.score == int(label), (trap, sample)


def test_a_story_told_as_the_player_is_marked():
    def marked(sample):
        turns = (assessments()["SmolLM2-360M", sample, f"T{turn}"] for turn in range(1, 11))
        return sum(any(habit.name == "speaks_for_player" for habit in each.habits) for each in turns)

    assert (marked(3), marked(5)) == (8, 0)


def test_its_report_is_current_and_asks_for_no_higher_cap_for_loops(bench):
    report = bench.cli("report", example_folder()).stdout

    assert report == (example_folder() / "report.md").read_text(encoding="utf-8")
    assert KEYED.key.digest in report
    assert ("The token cap cut" in report, "Raise max_tokens" in report) == (True, False)
