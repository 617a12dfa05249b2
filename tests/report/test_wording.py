import ast
import re
from io import BytesIO
from pathlib import Path
from typing import get_args

import pytest
from babel.messages.pofile import read_po

import trapbench
from tests.support.runs import make_run, model
from trapbench.core.interval import Interval
from trapbench.core.phrase import Phrase
from trapbench.core.readings import FindingKind, FlagName, HabitName
from trapbench.core.records import Author, Role
from trapbench.core.schema import repeated
from trapbench.core.wording import Words
from trapbench.language.languages import SHORT_LIST

PACKAGE = Path(trapbench.__file__).parent
CZECH = [
    entry
    for name in ("report", "app")
    for entry in read_po(BytesIO((PACKAGE / "core" / "cs" / f"{name}.po").read_bytes()))
    if entry.id
]
NAMES = {language.name for language in SHORT_LIST.values()} | {"Latin", "Cyrillic", "Greek"}


def phrases_in_source():
    """Anything but a literal fails here, since it could not be translated."""
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
            if called in ("say", "self", "phrase", "marked"):
                yield ast.literal_eval(node.args[0])
            elif called.endswith(".counted"):
                yield tuple(map(ast.literal_eval, node.args[:2]))


def test_czech_has_every_phrase_and_no_other():
    assert {entry.id for entry in CZECH if not entry.context} == set(phrases_in_source()) | NAMES


def test_no_phrase_stands_in_two_catalogs():
    assert repeated((entry.context, entry.id) for entry in CZECH) is None


def test_czech_has_every_term_and_no_other():
    named = {name for names in (Author, FindingKind, FlagName, HabitName, Role) for name in get_args(names)}
    terms = named | {"binary", "judged", "probe", "major", "minor"}
    assert {entry.id for entry in CZECH if entry.context} == set(map(Words().term, terms))


def test_czech_keeps_the_placeholders_and_commands():
    def kept(text):
        return set(re.findall(r"\{\w*(?=[:}])|\w+_\w+|trapbench \w+ RUN|--[\w-]+", text))

    for entry in CZECH:
        english, forms = (entry.id[1], entry.string) if entry.pluralizable else (entry.id, [entry.string])
        assert all(form and kept(form) == kept(english) for form in forms), english


def test_czech_has_three_plural_forms():
    said = [Words("cs").counted("{count} token", "{count} tokens", count) for count in (1, 3, 1200)]
    assert said == ["1 token", "3 tokeny", "1\xa0200 tokenů"]


@pytest.mark.parametrize("text", ["{a.__class__}", "{", "{missing} {0}"])
def test_a_stored_phrase_is_only_text_whatever_its_braces(text):
    assert Words("cs").stored(Phrase(text=text, values={"a": "{a}"}), "") == text


def test_a_czech_report_has_czech_headings_and_decimal_commas(written):
    made = make_run(model("a"), model("b"), samples=3).believe().play("a", [7, 6, 8]).play("b", [1, 0.5, 1])
    text = written(made, locale="cs")
    assert "## Zjištění" in text
    assert "| 7,0 (4,8–7,8) |" in text
    assert not re.search(r"\d\.\d", text)


@pytest.mark.parametrize(
    ("share", "shown"), [(None, "–"), (0, "0%"), (0.004, "<1%"), (0.996, ">99%"), (1, "100%")]
)
def test_only_all_and_none_read_as_all_and_none(share, shown):
    assert Words().percent(share) == shown


def test_an_intervals_end_keeps_its_side_of_zero():
    assert Words().gap(Interval(1.2, -0.04, 2.3)) == "+1.2 (−0.04 to +2.3)"
    assert Words().gap(Interval(1.2, 0.001, 2.3)) == "+1.2 (+0.01 to +2.3)"
    assert Words().gap(Interval(-0.01, -1.3, 1.3)) == "0.0 (−1.3 to +1.3)"


def test_money():
    assert [Words().money(amount) for amount in (None, 0, 1234.5)] == ["unknown", "$0.00", "$1,234.50"]
    assert Words("cs").money(1234.5) == "1\xa0234,50 USD"


def test_a_rules_reason_and_a_language_note_are_stored_so_that_they_read_in_czech(bench):
    bench.model = lambda call: "Dobrý večer, vítejte v našem ho\u0442elu."
    bench.run(samples=1)
    english, czech = (
        bench.cli("report", "run", "--format", "html", "--locale", to).stdout for to in ("en", "cs")
    )
    assert "a guess, since no words" in english
    assert "among letters of another script" in english
    assert "odhad, protože to žádná slova" in czech
    assert "mezi písmeny jiného písma" in czech
