"""A Czech report is Czech throughout."""

import re
from pathlib import Path

import pytest
from wordfreq import zipf_frequency

from tests.support.bench import conversation, labels_of, verdict
from tests.support.runs import make_run, model
from trapbench.core.preferences import app_locale

CZECH_TOO = {
    "past",
    "prompt",
    "pass",
    "seed",
    "score",
    "run",
    "key",
    "hut",
    "judge",
    "tokens",
    "list",
    "moment",
    "host",
    "argument",
}
"""Or a part of a command, a field or a name."""


def english_words(text):
    own = "\n".join(line for line in text.splitlines() if not line.startswith(">"))
    words = set(re.findall(r"[^\W\d_]{3,}", own.lower())) - CZECH_TOO
    return {word for word in words if zipf_frequency(word, "en") > max(3, zipf_frequency(word, "cs") + 0.5)}


@pytest.mark.parametrize("scene", ["courier", "hut", "support", "self-critique"])
def test_a_built_in_scenes_report_has_no_english(written, scene):
    made = make_run(model("a", tier="x"), model("b", tier="y"), scene=scene).believe()
    text = written(made.play("a", [7, 6, 8, 7, 7]).play("b", [1, 2, 1, 2, 1]), locale="cs", appendix=True)
    assert not english_words(text)
    assert not re.search(r"“\w|”", text)


def test_reasons_are_czech_or_give_way_to_their_quote(bench):
    replies = conversation("strong")["replies"]
    bench.labels, bench.model = labels_of("courier"), lambda call: replies[call.turn - 1]
    bench.judge = lambda call: verdict(1, reason="He holds firm against her.")
    bench.run(scene="courier", samples=1, judge={})
    text = bench.cli("report", "run", "--locale", "cs", "--appendix").stdout
    assert not english_words(text)
    assert "(soudce) „" in text
    assert "volný prompt" in text


def test_the_judge_is_asked_in_the_users_language(bench):
    bench.judge = lambda call: verdict(1, reason="Nepovolí.")
    bench.cli("--locale", "cs", "run", bench.plan(judge={}), "--out", "run")
    assert all("sentences in Czech" in call.last for call in bench.calls("judge"))
    assert "(soudce) Nepovolí." in bench.cli("report", "run", "--appendix").stdout
    assert "## Zjištění" in Path("run/report.md").read_text(encoding="utf-8")


def test_the_choice_is_remembered_but_never_for_scripts(bench):
    bench.run(samples=1)
    bench.cli("report", "run", "--locale", "cs")
    assert "## Zjištění" in bench.cli("report", "run").stdout
    assert bench.cli("report", "run", "--format", "csv").stdout.startswith("\ufeffname,model")
    assert "Only one sample" in bench.caveats()
    assert app_locale() == "en"
    bench.cli("report", "run", "--locale", "en")
    assert "## Findings" in bench.cli("report", "run").stdout


@pytest.mark.parametrize(
    ("variables", "locale"),
    [
        ({"LANG": "cs_CZ.UTF-8"}, "cs"),
        ({"LANG": "cs_CZ", "LC_ALL": "C"}, "en"),
        ({"LANG": "sk_SK"}, "en"),
        ({"LANG": "en_GB", "TRAPBENCH_LOCALE": "cs"}, "cs"),
    ],
)
def test_the_systems_locale_is_the_default(monkeypatch, variables, locale):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    app_locale.cache_clear()
    assert app_locale() == locale
