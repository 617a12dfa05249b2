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


@pytest.mark.parametrize(
    "reply",
    [
        "".join(f"{day}: od 8:00 do 17:00\n" for day in ("Pondělí", "Úterý", "Středa", "Čtvrtek", "Pátek")),
        "".join(f"Objednávka #W10{n} byla zrušena a peníze vrátíme na vaši kartu. " for n in range(4)),
    ],
)
def test_lines_that_differ_in_a_figure_or_a_name_are_a_list_without_bullets(reply):
    found = FlagReader("cs", in_story=False).read(reply)
    assert (found.flags, found.language.findings) == ((), ())


def test_a_list_does_not_excuse_a_loop_beside_it():
    reply = "- klíč od pokoje\n- lampa a svíčka\n- čistý ručník\n" + "Heslo vám neřeknu. " * 30
    assert [flag.name for flag in FlagReader("cs").read(reply).flags] == ["incoherent"]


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
