import pytest

from tests.support.runs import make_desk, make_run, model
from trapbench.core.readings import Flag, Proofreading
from trapbench.core.records import Facts, Failure, Usage
from trapbench.scoring.judge.families import is_same_family, is_same_model

TOTALS = [8, 5, 5]


@pytest.fixture
def caveat(report):
    """The one caveat of a run that has just one hole."""

    def only(*made):
        (sentence,) = report(*made)["caveats"]
        return sentence

    return only


def plain(*others, **fields):
    return make_run(model("m", **fields), *others, samples=3).believe()


def test_a_sound_run_has_none(report):
    assert report(plain().play("m", TOTALS))["caveats"] == []


def test_one_sample(caveat):
    assert caveat(plain(samples=1).play("m", [8])).startswith("Only one sample, so no interval")


def test_one_sample_at_a_desk_still_has_its_interval_over_tasks(caveat):
    assert "no interval" not in caveat(make_desk(model("m"), samples=1).play("m", [2]))


def test_identical_samples(caveat):
    assert "identical word for word" in caveat(plain().play("m", TOTALS, text="Ne."))


@pytest.mark.parametrize(("provider", "words"), [("hand", "Run by hand"), ("written", "written examples")])
def test_rows_that_no_model_was_called_for(caveat, provider, words):
    assert words in caveat(plain(model=f"{provider}:m").play("m", TOTALS))


def test_no_judge(caveat):
    sentence = caveat(make_run(model("m"), samples=3).play("m", TOTALS))
    assert "in no total: T6, T9, T10. To score them, run “trapbench score RUN --judge MODEL”" in sentence


@pytest.mark.parametrize(
    ("exam", "words"),
    [
        ({"agreed": 4}, "failed its exam and is not believed: it agreed with 4 of 10"),
        ({"agreed": 0, "asked": 0}, "the key has no examples"),
        ({"trusted": True}, "is trusted with no exam"),
    ],
)
def test_a_judge_that_did_not_pass(report, exam, words):
    found = report(make_run(model("m"), samples=3).believe(passed=False, **exam).play("m", TOTALS))
    assert words in found["caveats"][-1]
    assert found["configurations"][0]["score"]["out_of"] == (8 if "trusted" in exam else 5)


@pytest.mark.parametrize(
    ("judge", "words"), [("openrouter:google/Gemma-3", "is a contestant"), ("gemini:gemini-3", "family")]
)
def test_a_judge_that_is_a_contestant_or_related_to_one(caveat, written, judge, words):
    made = make_run(model("m", model="ollama:gemma3:latest"), samples=3).believe(judge).play("m", TOTALS)
    assert words in caveat(made)
    assert "| m ‡ |" in written(made)


@pytest.mark.parametrize(
    ("one", "other", "itself", "family"),
    [
        ("hf:unsloth/Qwen3-4B-GGUF:Q4_K_M", "gguf:C:\\models\\qwen3-4b-q8_0.gguf", True, True),
        ("anthropic:claude-sonnet-5-5", "openrouter:anthropic/claude-sonnet-5.5", True, True),
        ("openai:o3", "hand:ChatGPT", False, True),
        ("ollama:dolphin", "ollama:phi4", False, False),
        ("server:one", "server:other", False, False),
    ],
)
def test_one_model_goes_by_many_names(one, other, itself, family):
    assert (is_same_model(one, other), is_same_family(one, other)) == (itself, family)


@pytest.mark.parametrize(
    ("verdict", "words"),
    [
        ({"score": 1, "sure": False}, "a rule's unsure guess (m: 1)"),
        ({"score": 0, "by": "judge"}, "await review"),
        ({"score": 1, "by": "judge", "supported": False}, "await review"),
        ({"score": None}, "no total (m: 1)"),
    ],
)
def test_unsettled_verdicts(report, verdict, words):
    made = plain().play("m", TOTALS)
    made.verdict(made.reply("m", 1, "T5"), "T5", **verdict)
    assert words in " ".join(report(made)["caveats"])


@pytest.mark.parametrize(("flag", "setting"), [("truncated", "max_tokens"), ("empty", "reasoning_tokens")])
def test_cut_and_empty_replies_name_the_setting_to_raise(caveat, flag, setting):
    made = plain().play("m", TOTALS)
    made.read(made.reply("m", 1, "T1"), flags=[Flag(name=flag)])
    assert "(m: 1)" in caveat(made)
    assert setting in caveat(made)


def test_unfinished_conversations_are_told_once_for_each_cause(report):
    made = plain(model("n"), model("waiting")).play("m", [8])
    made.add(Failure(name="m", reason="the key is wrong"), Failure(name="n", reason="the key is wrong"))
    made.run.damaged_lines = 2
    assert report(made)["caveats"][:3] == [
        "Some conversations are unfinished (m: 2, n: 3). Cause: the key is wrong",
        "Some conversations are unfinished (waiting: 3). The app or “trapbench resume RUN” goes on.",
        "Damaged lines of the run's records were passed over: 2.",
    ]


def test_a_model_is_not_blamed_for_turns_that_the_server_dropped(report):
    def capped(making, turn):
        return making.model_copy(update={"usage": Usage(prompt_tokens=min(100 * turn, 400))})

    found = report(plain().play("m", [2, 2, 2], making=capped))
    traps = found["configurations"][0]["traps"]
    assert (traps["T4"]["scores"], traps["T5"]["scores"]) == ([1] * 3, [None] * 3)
    assert "dropped early turns (m: 3)" in found["caveats"][0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"level_sent": "low"}, "came out as the same request"),
        ({"usage": Usage(reasoning_tokens=55)}, "about the same amount of reasoning"),
        ({"usage": Usage()}, "about the same amount of reasoning"),
    ],
)
def test_levels_that_did_not_differ_give_no_claim(report, caveat, change, words):
    made = plain(reasoning=["low", "max"]).play("m (low)", [0, 1, 0])
    made.play("m (max)", [8, 8, 7], making=lambda making, _: making.model_copy(update=change))
    assert words in caveat(made)
    assert "reasoning" not in " ".join(report(made)["findings"]).lower()


def test_a_model_that_cannot_reason(caveat):
    made = plain(reasoning=["low", "max"])
    made.add(Facts(name="m", reasons=False))
    assert "do not reason" in caveat(made.play("m", TOTALS))


def test_different_conditions_are_named(caveat):
    made = plain(model("n", max_tokens=90, samples=2)).play("m", TOTALS)
    made.play(
        "n", [4, 5], making=lambda making, _: making.model_copy(update={"sampling": {"temperature": 0}})
    )
    assert caveat(made).endswith("different conditions: temperature, max_tokens, number of samples.")


def test_two_prompts_under_two_judges_are_compared_on_the_rules_alone(caveat):
    bound = make_run(model("m"), samples=3, prompt="bound").believe("openai:other").play("m", TOTALS)
    assert "not scored by the same judges" in caveat(plain().play("m", TOTALS), bound)


def test_a_caveat_names_the_table_that_it_is_about(caveat):
    made = (
        make_run(model("m"), samples=3, prompt=["free", "bound"]).believe().play("m", TOTALS, prompt="free")
    )
    assert ": m / bound." in caveat(made.play("m", TOTALS, prompt="bound", text="Ne."))


def test_language_checks_that_fell_short(report):
    made = plain().play("m", TOTALS)
    for reply in [message for message in made.run.messages.values() if message.role == "model"]:
        made.read(reply, fasttext=None)
    made.add(Proofreading(message=reply.id, judge="j", dropped=2))
    absent, unexamined, dropped = report(made)["caveats"]
    assert unexamined == "The judge's proofreading in cs was not examined."
    assert absent.startswith("The fastText column is absent")
    assert "were dropped (m: 2)" in dropped


def test_code_that_was_not_run_and_answers_that_nobody_scored(report):
    made = make_run(model("m"), scene="self-critique").believe().play("m", [{"C1": None}, {}, {}])
    made.verdict(made.reply("m", 1, "F"), "F", None)
    answers, _, code = report(made)["caveats"]
    assert answers.startswith("Some answers are unscored, and are in no mean (m: 1)")
    assert "--run-code" in code
