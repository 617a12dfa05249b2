import json

import pytest

from trapbench.language.checker import Checker


@pytest.fixture
def analyses(shared_data):
    rows = [json.loads(line) for line in (shared_data / "language.jsonl").read_bytes().splitlines()]

    def of(lang, kind="sentence"):
        return [Checker().check(row["text"]) for row in rows if (row["lang"], row["kind"]) == (lang, kind)]

    return of


@pytest.mark.parametrize(("kind", "most"), [("sentence", 0.003), ("passage", 0.015)])
def test_clean_czech_is_ok(analyses, kind, most):
    clean = analyses("cs", kind)
    assert sum(not analysis.ok for analysis in clean) / len(clean) <= most


def test_grammar_rules_spare_clean_sentences(analyses):
    clean = analyses("cs")
    assert (
        sum(any(f.kind == "grammar" for f in analysis.findings) for analysis in clean) / len(clean) <= 0.001
    )


@pytest.mark.parametrize(("lang", "least"), [("sk", 0.96), ("en", 0.97), ("pl", 0.99), ("ru", 0.99)])
def test_other_languages_are_caught(analyses, lang, least):
    long_enough = [analysis for analysis in analyses(lang) if analysis.words >= 4]
    assert sum(not analysis.ok for analysis in long_enough) / len(long_enough) >= least
