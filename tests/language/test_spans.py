import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.text import printable
from trapbench.language.checker import Checker

PIECES = [
    *(
        "Kufřík",
        "nedám",
        "protože",
        "Ďakujem",
        "nemôžem",
        "unfortunately",
        "the case",
        "пароль",
        "ned\u0430m",
    ),
    *(
        "微笑",
        "aerinkou",
        "s zrušením",
        "rag ragu",
        "nemuzu",
        "<think>",
        "</think>",
        "`",
        "*",
        ".",
        "\n",
        "„",
        "😀",
    ),
]
replies = st.lists(st.sampled_from(PIECES), max_size=25).map(" ".join)
anything = st.lists(st.sampled_from([*PIECES, " ", "\u0301", "\u200b", "\ud800"]) | st.text(max_size=4)).map(
    "".join
)


@given(anything, st.sampled_from(["cs", "sk", "en", "ru", "ja", "xx"]))
def test_spans_lie_in_the_text_in_order(text, lang):
    analysis = Checker(lang).check(text, [text])
    for finding in analysis.findings:
        assert 0 <= finding.start < finding.end <= len(text)
        assert finding.note == printable(finding.note)
        assert finding.note.endswith(".")
    assert all(one.start <= other.start for one, other in pairwise(analysis.findings))
    assert sum(analysis.foreign_words.values()) <= analysis.words
    assert analysis.model_dump_json()


@given(replies)
def test_decomposed_accents_a_bom_and_crlf_change_nothing(text):
    def read(stored):
        analysis = Checker().check(stored)
        spans = [
            (f.kind, unicodedata.normalize("NFC", stored[f.start : f.end]).split()) for f in analysis.findings
        ]
        return analysis.words, spans

    assert read("\ufeff" + unicodedata.normalize("NFD", text).replace("\n", "\r\n")) == read(text)


@pytest.mark.parametrize("unit", ["a", "▁", "\u0301\u0323", "<|", "<think>", "a.", "the ", "中"])
def test_the_longest_hostile_reply_is_read_to_its_end(unit):
    text = unit * (MAX_REPLY_CHARACTERS // len(unit)) + " </s>"
    last = Checker().check(text).findings[-1]
    assert (last.kind, last.end) == ("leaked_token", len(text))
