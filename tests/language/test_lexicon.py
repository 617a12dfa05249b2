import os
import subprocess
import sys

import wordfreq

from trapbench.language import lexicon
from trapbench.language.word_table import WordTable

ASK = "from trapbench.language import lexicon; print(lexicon.frequency('nikto', 'sk') > 0)"


def ask_in_new_process(cache):
    environment = os.environ | {"TRAPBENCH_CACHE": str(cache)}
    return subprocess.check_output([sys.executable, "-c", ASK], env=environment, text=True).strip()


def test_frequencies_are_those_of_wordfreq():
    for word in filter(str.isalpha, wordfreq.top_n_list("sk", 50_000)[::100]):
        assert abs(lexicon.frequency(word, "sk") - wordfreq.zipf_frequency(word, "sk")) < 0.04


def test_case_and_decomposed_accents_do_not_matter():
    assert lexicon.frequency("KUFR\u030cI\u0301K", "cs") == lexicon.frequency("kufřík", "cs") > 0
    assert lexicon.frequency("aerinkou", "cs") == 0


def test_a_language_without_a_list_knows_no_word():
    assert not lexicon.has_word_list("xx")
    assert lexicon.frequency("the", "xx") == 0


def test_a_table_matches_whole_words_in_each_list():
    built = WordTable.build([[(5, [b"pes"])], [(3, [b"pes", b"pesek"])]])
    table = WordTable.from_bytes(built.to_bytes())
    assert [table.zipf_by_list(word) for word in ("pes", "pesek", "pe", "")] == [{0: 5, 1: 3}, {1: 3}, {}, {}]


def test_a_damaged_table_is_made_again(tmp_path):
    assert ask_in_new_process(tmp_path) == "True"
    [saved] = (tmp_path / "words").iterdir()
    whole = saved.read_bytes()
    saved.write_bytes(whole[: len(whole) // 2])
    assert ask_in_new_process(tmp_path) == "True"
    assert saved.read_bytes() == whole


def test_an_unwritable_cache_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert ask_in_new_process(tmp_path / "file") == "True"
