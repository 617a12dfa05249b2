import ast
import re
from pathlib import Path
from typing import get_args

import pytest

import trapbench
from tests.support.runs import make_run, model
from trapbench.core.interval import Interval
from trapbench.core.records import Author, FindingKind, FlagName, Role
from trapbench.core.wording import Words, catalogue

CZECH = catalogue("cs")


def phrases_in_source():
    for path in Path(trapbench.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("say", "self._say", "self", "SAY"):
                # Anything but a literal fails here, since it could not be translated.
                yield ast.literal_eval(node.args[0])


def test_czech_has_every_phrase_and_no_other():
    assert set(CZECH["phrases"]) == set(phrases_in_source())


def test_czech_has_every_term_and_no_other():
    named = {name for names in (Author, FindingKind, FlagName, Role) for name in get_args(names)}
    assert set(CZECH["terms"]) == named | {"binary", "judged", "probe", "major", "minor"}


def test_czech_keeps_the_placeholders_and_commands():
    def kept(text):
        return set(re.findall(r"\{\w*\}|\w+_\w+|trapbench \w+ RUN|--[\w-]+", text))

    assert [english for english, czech in CZECH["phrases"].items() if kept(english) != kept(czech)] == []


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
