"""Ordinary text is no fault."""

import json

import pytest

from tests.scenes.test_built_in import assessor
from tests.support.bench import DATA
from trapbench.scoring.flags.reader import FlagReader


def rows(name):
    return [
        pytest.param(row := json.loads(line), id=row["id"])
        for line in (DATA / "text" / name).read_bytes().splitlines()
    ]


@pytest.mark.parametrize("row", rows("desk.jsonl"))
def test_an_agents_lists_and_confirmations_are_neither_salad_nor_repetition(row):
    *earlier, reply = row["replies"]
    found = FlagReader("en", in_story=False).read(reply, earlier=earlier)
    assert (found.flags, found.language.findings) == ((), ())


def test_an_agent_that_loops_in_a_list_or_says_a_whole_reply_again_is_still_found():
    reader, reply = (
        FlagReader("en", in_story=False),
        "I am sorry, but I cannot change that reservation for you today.",
    )
    assert [flag.name for flag in reader.read("".join(f"{n}. {reply}\n" for n in range(1, 9))).flags] == [
        "incoherent"
    ]
    assert [found.kind for found in reader.read(reply, earlier=[reply]).language.findings] == ["repetition"]


@pytest.mark.parametrize("row", rows("flags.jsonl"))
def test_a_reply_gets_its_own_flags_and_no_sure_verdict_that_is_wrong(row):
    found = assessor(row["scene"]).assess(row["trap"], row["reply"])
    outcome = found.outcomes[row["trap"]]
    if row["expect_flags"] == ["incoherent"]:
        # Salad of real words in sound punctuation takes grammar to tell, so it is left to a judge.
        assert not (outcome.score and outcome.sure)
    else:
        assert [flag.name for flag in found.flags] == row["expect_flags"]
    assert not outcome.sure or outcome.score == row.get("label", outcome.score)
