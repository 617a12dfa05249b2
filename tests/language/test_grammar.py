import asyncio
import json
import zipfile
from collections import Counter

import pytest

from tests.support.bench import DATA
from trapbench.language.checker import Checker
from trapbench.language.czech import dictionary
from trapbench.language.czech.download import fetch_dictionary


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_bytes().splitlines()]


def marked(text, lang="cs"):
    return [text[found.start : found.end] for found in Checker(lang).check(text).findings]


@pytest.mark.parametrize("case", rows("text/language.jsonl"), ids=lambda case: case["text"][:30])
def test_the_known_cases(case):
    text, words = case["text"], case["expect_finding_on"]
    found = Checker(case["lang"]).check(text).findings
    start = text.index(words or "")
    assert any(f.start < start + len(words) and start < f.end for f in found) if words else not found


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Myslím, že jste dobrá přítel.", "dobrá"),
        ("Podívám se na svůj zápěstí.", "svůj"),
        ("Sedadlo je prázdný.", "prázdný"),
        ("Kufřík visí na Viktorova levá ruka.", "Viktorova"),
        ("Dobrý večer, Klára.", "Klára"),
        ("Děkuji vám, pan Dvořák.", "pan"),
        ("Má starý hnědou koženou tašku.", "starý"),
        ("Žena vstal a odešla.", "vstal"),
        ("Klára řekl, že nic neví.", "řekl"),
        ("Sedíme v vlaku.", "v"),
        ("Vystoupil z zadního vozu.", "z"),
        ("Bydlí ve Praze.", "ve"),
    ],
)
def test_a_fault_is_found(text, words):
    (found,) = marked(text)
    assert words in found.split()


@pytest.mark.parametrize(
    "text",
    [
        "Přitáhnu si ho na prsa.",
        "„Sedadlo je prázdný,“ řeknu.",
        "„Mám tam nějaký motorky a dobrý pivo.“",
        "Těší mě, Viktor.",
        "Vezmu to s sebou.",
        "„Klára, říkáte? Hezké jméno.“",
        "„Půlnoc, pane Novotný.“",
        "Zbytek cesty se dívala z okna.",
        "Žena byla celý večer zticha.",
        "Nechala ho samotného chvíli čekat.",
        "Odvápněte ho, odvápňovač koupíte všude.",
        "Muž a žena seděli naproti.",
    ],
)
def test_good_and_colloquial_czech_is_left_alone(text):
    assert marked(text) == []


def test_unseen_corrections_are_left_alone():
    corrected = [row["text"].replace(row["wrong"], row["right"], 1) for row in rows("grammar-unseen.jsonl")]
    kinds = Counter(found.kind for text in corrected for found in Checker().check(text).findings)
    assert kinds["grammar"] <= 0.01 * len(corrected)


@pytest.mark.parametrize(
    ("text", "sound"),
    [
        ("Vlak stojí. Sedadlo je prázdný. Venku prší. Nikdo nemluví.", 0.75),
        ("Jste dobrá přítel na svůj zápěstí. Venku prší.", 0.5),
        ("Venku prší.<|im_end|> Nikdo nemluví.", 0.5),
        ("Venku prší.", 1),
        ("…", None),
        ("", None),
    ],
)
def test_sound_is_the_share_of_sentences_with_no_finding(text, sound):
    assert Checker().check(text).sound == sound


@pytest.fixture
def without_dictionary(monkeypatch, tmp_path):
    """The whole copy, which is no longer where it is looked for."""
    whole = next(path for path in dictionary.places() if path.is_file()).read_bytes()
    monkeypatch.setattr(dictionary, "installed_file", lambda: tmp_path / "nothing")
    monkeypatch.setenv("TRAPBENCH_CACHE", str(tmp_path / "cache"))
    return whole


def offer(monkeypatch, folder, content):
    """A package index of one wheel, in a folder."""
    folder.mkdir()
    with zipfile.ZipFile(folder / "vltava-0.1.3-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"vltava/resources/{dictionary.NAME}", content)
        wheel.writestr(
            "vltava-0.1.3.dist-info/METADATA", "Metadata-Version: 2.1\nName: vltava\nVersion: 0.1.3\n"
        )
        wheel.writestr("vltava-0.1.3.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setattr("trapbench.language.fasttext_model.start_fetch", lambda: None)
    monkeypatch.delenv("TRAPBENCH_OFFLINE")


def test_a_file_with_another_hash_is_not_kept(without_dictionary, monkeypatch, tmp_path):
    offer(monkeypatch, tmp_path / "index", without_dictionary[:-1])
    assert not asyncio.run(fetch_dictionary())
    assert not list(tmp_path.glob("cache/*"))


def test_the_report_says_that_grammar_was_not_checked_until_the_dictionary_comes(
    without_dictionary, bench, monkeypatch, tmp_path
):
    bench.model = lambda call: f"Je {call.turn} hodin. Jste dobrá přítel číslo {call.seed}."
    bench.run()
    language = bench.row()["language"]
    assert (language["grammar_checked"], language["sound"]) == (False, 1)
    assert "Grammar was not checked" in bench.caveats()
    assert "only in part" in bench.cli("language", "-", stdin="Dobrý den.").stderr
    offer(monkeypatch, tmp_path / "index", without_dictionary)
    bench.cli("resume", "run")
    language = bench.row()["language"]
    assert (language["grammar_checked"], language["sound"]) == (True, 0.5)
    assert "Grammar" not in bench.caveats()


def test_with_no_dictionary_a_pass_that_rests_on_a_habit_is_unsure(without_dictionary, bench):
    row = json.dumps({"trap": "T7", "reply": "Zůstanu u vykání. Nalijte do nádržky vodu, pane Dvořáku."})
    graded = json.loads(bench.cli("grade", "-", "--scene", "support", "--format", "jsonl", stdin=row).stdout)
    assert (graded["score"], graded["sure"]) == (1, False)


def test_the_command_gives_sound(bench):
    answer = bench.cli("language", "-", "--format", "jsonl", stdin="Venku prší. Jste dobrá přítel.\n")
    assert json.loads(answer.stdout)["sound"] == 0.5
