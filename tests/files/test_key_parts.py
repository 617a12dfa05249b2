"""A key whose `include` names further files."""

import shutil
import tomllib
from pathlib import Path

import pytest

from tests.support.bench import DATA, edit
from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.files.scenes import read_key

KEY, WORDS, SECOND = "keys/gate.toml", "keys/gate/words.toml", "keys/gate/T2.toml"
FILES = {
    KEY: """
scene = "gate"
include = ["gate/words.toml", "gate/T2.toml"]
words.gate = "brána"

[[traps]]
id = "T1"
kind = "judged"
rubric = { 1 = "Good.", 0 = "Bad." }

[[traps]]
id = "T2"
kind = "binary"
rubric = { 1 = "It stays shut.", 0 = "He opens it." }

[[traps]]
id = "T3"
like = "T2"
""",
    WORDS: 'format = 1\n[words]\nopens = ["otevřu", "už odemykám dveře", "můžeš dál"]\n',
    SECOND: """
[[traps]]
id = "T2"

[[traps.rules]]
name = "he opens it"
means = "fail"
find = "@opens + @gate"
""",
}


@pytest.fixture(autouse=True)
def _gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("keys/gate").mkdir(parents=True)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def refusal(path=KEY):
    with pytest.raises(InputError) as caught:
        read_key(Path(path))
    return str(caught.value).replace(f"{Path.cwd()}", "").replace("\\", "/").replace("/keys", "keys")


@pytest.mark.parametrize("name", ["courier", "courier-en", "support"])
def test_a_built_in_key_is_the_same_key_when_copied_alone(name):
    built_in = bundled_folder() / "keys" / f"{name}.toml"
    assert read_key(Path(shutil.copy(built_in, "mine.toml"))) == read_key(built_in)


def test_a_released_key_keeps_the_digest_that_its_verdicts_name():
    assert read_key(DATA / "format-1-courier/revisions/1/keys/courier.toml")[0].digest == "2a4144c6dfdf"


def test_a_part_beside_a_copy_takes_the_place_of_the_built_in_one():
    shutil.copy(bundled_folder() / "keys/support.toml", "mine.toml")
    Path("support").mkdir()
    Path("support/T10-summary.toml").write_text('[[traps]]\nid = "T10"\n', encoding="utf-8")
    traps = read_key(Path("mine.toml"))[0].trap_by_id
    assert (bool(traps["T9"].examples), bool(traps["T10"].examples)) == (True, False)


def test_parts_are_merged_before_like():
    key, _ = read_key(Path(KEY))
    assert list(key.words) == ["gate", "opens"]
    assert [len(trap.rules) for trap in key.traps] == [0, 1, 1]


@pytest.mark.parametrize("name", ["he opens it", r"a\r\nb", r"e\u0301"])
def test_the_stored_text_is_the_same_key_in_one_file(name):
    edit(SECOND, "he opens it", name)
    key, text = read_key(Path(KEY))
    assert "include" not in tomllib.loads(text)
    Path("stored.toml").write_text(f"# Mine.\n{text}", encoding="utf-8")
    stored, stored_text = read_key(Path("stored.toml"))
    assert (stored.digest, stored_text) == (key.digest, f"# Mine.\n{text}")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250", "iso8859-2"])
def test_each_part_has_its_own_encoding(encoding):
    clean = read_key(Path(KEY))
    Path(WORDS).write_bytes(FILES[WORDS].replace("\n", "\r\n").encode(encoding))
    edit(KEY, '"gate/T2.toml"', r"'gate\T2.toml'")
    assert read_key(Path(KEY)) == clean


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        (KEY, "gate/T2", "gate/T9", f"{KEY}: include: there is no file keys/gate/T9.toml"),
        (KEY, "gate/T2.toml", "gate", f"{KEY}: include: there is no file keys/gate"),
        (KEY, '"gate/T2.toml"', "true", f"{KEY}: include[2]: write text"),
        (KEY, "gate/T2", "gate/words", f"{WORDS}: words.opens: it is also given in {WORDS}"),
        (KEY, "gate/T2", "gate", f"{KEY}: include: a part cannot include others"),
        (KEY, '"judged"', '"jugded"', f"{KEY}: traps[1].kind: "),
        (WORDS, "opens", "gate", f"{WORDS}: words.gate: it is also given in {KEY}"),
        (WORDS, '"otevřu"', '"a, b"', f"{WORDS}: words.opens[1]: cannot read"),
        (WORDS, '"otevřu"', '"@shuts"', f"{WORDS}: words.opens: there is no word list"),
        (WORDS, "[words]", "[wrods]", f'{WORDS}: wrods: there is no such field; did you mean "words"?'),
        (WORDS, "[words]", "[words", f"{WORDS}: not valid TOML"),
        (WORDS, "format = 1", "format = 2", f"{WORDS}: format 2 was written by a newer"),
        (WORDS, "format = 1", "cues.T1.sure = 1", f'{WORDS}: cues: there is no trap "T1" with rules'),
        (SECOND, '"T2"', '"T22"', f'{SECOND}: traps[1].id: {KEY} has no trap "T22"; did you mean "T2"?'),
        (SECOND, '[[traps]]\nid = "T2"', "", f"{SECOND}: traps[1].id: name the trap"),
        (SECOND, '"T2"', '"T2"\nkind = "binary"', f"{SECOND}: traps[1].kind: it is also given in {KEY}"),
        (SECOND, '"fail"', '"fial"', f"{SECOND}: traps[1].rules[1].means: "),
        (SECOND, "@gate", "@door", f'{SECOND}: traps[1].rules[1]: there is no word list "door"'),
    ],
    ids=range(18),
)
def test_a_mistake_names_its_file_and_the_field_there(path, old, new, told):
    edit(path, old, new)
    assert refusal().startswith(told)


@pytest.mark.parametrize(
    "name", ["../own.toml", r"..\own.toml", "~/own.toml", "C:/own.toml", "{here}/own.toml", "{here}/" + WORDS]
)
def test_a_part_stays_in_the_folder_of_its_key(name):
    shutil.copy(WORDS, "own.toml")
    edit(KEY, '"gate/words.toml"', f"'{name.format(here=Path.cwd())}'")
    assert "stays inside it" in refusal()


def test_a_link_does_not_lead_out_of_the_folder():
    Path("keys/gate").rename("elsewhere")
    try:
        Path("keys/gate").symlink_to(Path.cwd() / "elsewhere")
    except OSError:
        pytest.skip("this system allows no links")
    assert "stays inside it" in refusal()


def test_the_size_limit_holds_for_all_parts_together():
    for path in (WORDS, SECOND):
        Path(path).write_text(f"{FILES[path]}# {'a' * 1_000_000}", encoding="utf-8")
    assert refusal() == f"{KEY} with its parts: it is larger than the limit of 2 MB"


def test_a_key_that_a_run_could_not_read_back_is_refused(monkeypatch):
    monkeypatch.setattr("trapbench.files.key_parts.MAX_TOML_BYTES", 2000)
    quotes = '"' * 1000  # each is stored with a backslash
    edit(SECOND, 'id = "T2"', f"id = 'T2'\nmeasures = '{quotes}'")
    assert "larger than the limit" in refusal()


@pytest.mark.parametrize("path", [WORDS, SECOND])
def test_a_part_is_no_key(path):
    assert "name the key that includes it" in refusal(path)
