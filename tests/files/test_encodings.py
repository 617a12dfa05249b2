"""Bytes become the text that was typed, or an error that names the file."""

import pytest

from trapbench.core.errors import InputError
from trapbench.files.reading import read_text
from trapbench.files.scenes import built_in_scenes

CZECH = 'name = "Příliš žluťoučký kůň úpěl ďábelské ódy"\n'
PLAIN = "# a plain line of text\n" * 20_000


@pytest.fixture
def read(tmp_path):
    def saved_and_read(raw):
        (tmp_path / "saved.toml").write_bytes(raw)
        return read_text(tmp_path / "saved.toml")

    return saved_and_read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_unicode_with_a_byte_order_mark(read, encoding):
    assert read(f"\ufeff{CZECH}".encode(encoding)) == CZECH


@pytest.mark.parametrize("encoding", ["cp1250", "iso8859-2"])
@pytest.mark.parametrize("name", ["courier", "support", "self-critique"])
def test_a_czech_scene_in_eight_bits(read, name, encoding):
    text = built_in_scenes()[name].read_text(encoding="utf-8").encode(encoding, "ignore").decode(encoding)
    assert read(text.replace("\n", "\r\n").encode(encoding)) == text


def test_a_line_of_rare_words_in_windows_1250(read):
    assert read(CZECH.encode("cp1250")) == CZECH


@pytest.mark.parametrize(
    "text",
    [
        *("", "a", "š", "ať", "😀", "Привет", "你好", "\x1b[31mčau\x1b[0m", "a\x0cb\x7f", "MZ_KEY=1"),
        *("+ADw- ~{ab~}", '<meta charset="windows-1250">žena', f"{PLAIN}é"),
    ],
    ids=lambda text: ascii(text[-20:]),
)
def test_utf_8_is_never_taken_for_anything_else(read, text):
    assert read(text.encode()) == text


def test_the_end_of_a_long_file_counts_too(read):
    assert read(f"{PLAIN}šel".encode("cp1250")) == f"{PLAIN}šel"


@pytest.mark.parametrize(
    "raw",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        CZECH.encode("utf-16-le"),
        CZECH.encode("utf-16")[:-1],
        "žena ž".encode()[:-1],
    ],
    ids=["an image", "UTF-16 with no mark", "cut UTF-16", "cut UTF-8"],
)
def test_what_is_no_whole_text_is_refused(read, raw):
    with pytest.raises(InputError, match=r"saved\.toml: .*save it as UTF-8"):
        read(raw)
