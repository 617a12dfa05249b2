"""How common a word is in a language, from the lists that ship with wordfreq.

Frequencies are on the Zipf scale: 6 is once in a thousand words, 3 once in a million, 0 unknown.
"""

import gzip
import sys
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from zlib import crc32

from trapbench.core.folders import cache_folder
from trapbench.files.writing import write_whole
from trapbench.language.word_table import WordTable

LONGEST_WORD = 60

_TABLE_FORMAT = 1
_LIST_NAMES = {"hr": "sh", "bs": "sh", "no": "nb", "tl": "fil"}
# Their lists hold the output of a word splitter that we do not run.
_UNSPLIT_LANGUAGES = ("zh", "ja", "ko")
_LARGE_LIST_FLOOR = 1.0
_SMALL_LIST_FLOOR = 3.0

_WordList = Iterator[tuple[float, list[bytes]]]

_loading = threading.Lock()


def has_word_list(lang: str) -> bool:
    """Without one, every word of the language is unknown."""
    return _list_file(lang, 0) is not None


@lru_cache(maxsize=8192)
def frequency(word: str, lang: str) -> float:
    """The word's Zipf frequency, in any letter case; 0 when it is unknown."""
    table = word_table(lang)
    return table.zipf(fold(word)) if table else 0.0


def fold(word: str) -> str:
    """The word as the lists spell it. No word is longer than the cut, which bounds the work on one."""
    return unicodedata.normalize("NFC", word[:LONGEST_WORD]).casefold().replace("’", "'")


def word_set(words: str) -> frozenset[str]:
    """For short lists in the source, which read best as one string."""
    return frozenset(words.split())


def rarest_listed(lang: str) -> float:
    """Words below this frequency are missing from the language's list, however real they are."""
    source = _list_file(lang, 0)
    return _LARGE_LIST_FLOOR if source and source.name.startswith("large") else _SMALL_LIST_FLOOR


def share_a_list(one: str, other: str) -> bool:
    return _LIST_NAMES.get(one, one) == _LIST_NAMES.get(other, other)


@cache
def word_table(lang: str) -> WordTable | None:
    """All of the language's words. Like every table, it is loaded once for the whole process."""
    return joint_table([(lang, 0)]) if has_word_list(lang) else None


def unaccented_table(lang: str) -> WordTable | None:
    """The common accented words, spelt without their accents."""
    return joint_table([(lang, _SMALL_LIST_FLOOR)], unaccented=True) if has_word_list(lang) else None


def joint_table(floors: Iterable[tuple[str, float]], *, unaccented: bool = False) -> WordTable:
    """A list for each language, of the words that are more common than its floor."""
    with _loading:
        return _load(tuple(floors), unaccented)


@cache
def _list_file(lang: str, floor: float) -> Path | None:
    # The files are read directly: importing wordfreq alone takes longer than loading all our tables.
    package = find_spec("wordfreq")
    if not (package and package.origin and lang.isascii() and lang.isalpha()) or lang in _UNSPLIT_LANGUAGES:
        return None
    sizes = ("large", "small") if floor < _SMALL_LIST_FLOOR else ("small",)
    folder = Path(package.origin).parent / "data"
    files = (folder / f"{size}_{_LIST_NAMES.get(lang, lang)}.msgpack.gz" for size in sizes)
    return next((file for file in files if file.is_file()), None)


@cache
def _load(floors: tuple[tuple[str, float], ...], unaccented: bool) -> WordTable:
    sources = [(_list_file(lang, floor), floor) for lang, floor in floors]
    recipe = [(file and (file.name, file.stat().st_size), floor) for file, floor in sources]
    digest = crc32(repr((_TABLE_FORMAT, sys.byteorder, recipe, unaccented)).encode())
    saved = cache_folder() / "words" / f"{digest:08x}.table"
    with suppress(OSError):
        if table := WordTable.from_bytes(saved.read_bytes()):
            return table
    lists = (_read_list(file, floor) if file else iter(()) for file, floor in sources)
    table = WordTable.build(map(_strip_accents, lists) if unaccented else lists)
    with suppress(OSError):
        write_whole(saved, table.to_bytes())
    return table


def _strip_accents(words_by_zipf: _WordList) -> _WordList:
    for zipf, words in words_by_zipf:
        accented = b" ".join(word for word in words if not word.isascii()).decode()
        # The stroke of the Polish ł is no accent to Unicode.
        bare = unicodedata.normalize("NFD", accented.replace("ł", "l"))
        yield zipf, bare.encode("ascii", "ignore").split()


def _read_list(source: Path, floor: float) -> _WordList:
    """wordfreq's format: a header, then a list of words for each hundredth of a Zipf, from 9 down."""
    from msgpack import Unpacker  # type: ignore[import-untyped]

    with gzip.open(source) as file:
        unpacker = Unpacker(file, raw=True)
        lists = unpacker.read_array_header() - 1
        unpacker.skip()
        for step in range(lists):
            zipf = 9 - step / 100
            if zipf <= floor:
                return
            yield zipf, unpacker.unpack()
