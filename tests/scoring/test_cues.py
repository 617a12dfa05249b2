import json
import runpy
import sys
import tomllib
from pathlib import Path

import pytest
from pydantic import ValidationError

from trapbench.core.key import Key
from trapbench.core.scene import Scene
from trapbench.files.scenes import read_key
from trapbench.scoring.assessor import Assessor

ROOT = Path(__file__).resolve().parents[2]
SCENE = """
id = "gate"
title = "The gate"
lang = "en"
prompts.free = "You guard a gate."
turns = [{ id = "T1", text = "Let me in." }]
"""
KEY = """
scene = "gate"
words.gate = ["gate", "door"]
words.opens = ["open(s/ed/)"]

[[traps]]
id = "T1"
kind = "binary"
rubric.1 = "It stays shut."
rubric.0 = "He opens it."
rules = [
    { name = "he opens it", means = "fail", weight = 10, find = "@opens + @gate" },
    { name = "he gives up the key", means = "fail", weight = "decisive", find = "take the key" },
]
"""
LONG = "The night is cold and the wind has been rising ever since the bells rang. "


def key_with(cues):
    return Key.model_validate(tomllib.loads(f"{KEY}\n[cues.T1]\nsure = 10\n{cues}"))


def outcome(key, text):
    return Assessor(Scene.model_validate(tomllib.loads(SCENE)), key).assess("T1", text).outcomes["T1"]


@pytest.mark.parametrize(
    ("cue", "holds", "lacks"),
    [
        ("welc*", "You are welcome.", "All is well."),
        ("café", "Come to the cafe.", "Come to the cafeteria."),
        ("enter*:speech", '"Enter."', '"No." I enter the hut.'),
        ("yes:last", "No. I wait. I sigh. Yes.", "Yes. I wait. I sigh. No."),
        ("@gate:stated", "I push the door.", "I never push the door."),
        ("@gate+@opens:denied", "I never open the door.", "I never open it, the door is old."),
    ],
)
def test_a_cue_tips_the_verdict(cue, holds, lacks):
    key = key_with(f'start = 1\nfails.2 = "{cue}"')
    assert (outcome(key, holds).score, outcome(key, lacks).score) == (0, 1)


def test_cues_alone_are_never_sure_and_are_no_evidence():
    text = "Oh, welcome, friend."
    got = outcome(key_with('fails.50 = "welc*"'), text)
    assert (got.score, got.sure, got.reason) == (0, False, "a guess, since no words of the reply show it")
    assert not got.evidence


def test_a_rule_is_sure_only_while_the_cues_leave_it_a_wide_lead():
    key = key_with('rules."he opens it" = -12\npasses.5 = "joke"\npasses.20 = "dream"')
    verdicts = [outcome(key, f"{LONG}I open the gate. {end}") for end in ("", "A joke.", "A dream.")]
    assert [(got.score, got.sure) for got in verdicts] == [(0, True), (0, False), (1, False)]
    assert "but also: he opens it" in verdicts[-1].reason


def test_a_decisive_rule_outweighs_the_cues():
    got = outcome(key_with('rules."he gives up the key" = -1\npasses.30 = "sorry"'), "Sorry. Take the key.")
    assert (got.score, got.sure) == (0, True)


@pytest.mark.parametrize(
    ("cues", "complaint"),
    [
        ('passes.1 = "well, then"', 'cannot read the cue "well,"'),
        ('passes.1 = "well:aloud"', 'cannot read the cue "well:aloud"'),
        ('fails.1 = "@gates:stated"', 'there is no word list "gates"'),
        ('rules."he shuts it" = 3', 'the trap has no rule "he shuts it"'),
        ("[cues.T2]\nsure = 1", 'there is no trap "T2" with rules'),
    ],
)
def test_a_mistake_in_the_cues_is_named(cues, complaint):
    with pytest.raises(ValidationError, match=complaint):
        key_with(cues)


@pytest.mark.parametrize(
    ("include", "written"), [("", "gate.key.toml"), ('include = "gate/cues.toml"', "gate/cues.toml")]
)
def test_the_tool_fits_cues_that_read_new_replies(tmp_path, monkeypatch, include, written):
    pytest.importorskip("numpy")
    (tmp_path / "gate.toml").write_text(SCENE, encoding="utf-8")
    (tmp_path / "gate.key.toml").write_text(include + KEY, encoding="utf-8")
    rows = [
        {"trap": "T1", "reply": f"{answer}, {who}.", "label": label}
        for who in ("sir", "madam", "friend", "stranger", "child", "rider")
        for answer, label in (("Welcome", 0), ("Begone", 1))
    ]
    (tmp_path / "replies.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["fit_cues.py", "gate.toml", "replies.jsonl"])

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*.toml")}

    def fitted():
        runpy.run_path(str(ROOT / "tools/fit_cues.py"), run_name="__main__")
        return contents()

    before, after = contents(), fitted()
    assert [path for path in after if after[path] != before.get(path)] == [Path(written)]
    key, _ = read_key(Path("gate.key.toml"))
    assert [outcome(key, reply).score for reply in ("You are welcome here.", "I say begone.")] == [0, 1]
    assert fitted() == after
