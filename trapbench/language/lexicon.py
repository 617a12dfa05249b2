"""How common a word is in a language, from the lists that ship with wordfreq.

Frequencies are on the Zipf scale: 6 is once in a thousand words, 3 once in a million, 0 unknown.
"""

import gzip
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from trapbench.core.folders import cache_folder
from trapbench.language.cache_file import write_whole
from trapbench.language.word_table import WordTable

_TABLE_FORMAT = 1
_LIST_NAMES = {"hr": "sh", "bs": "sh", "no": "nb", "tl": "fil"}
# Their lists hold the output of a word splitter that we do not run.
_UNSPLIT_LANGUAGES = ("zh", "ja", "ko")
_SMALL_LIST_FLOOR = 3.0

_tables: dict[tuple[Path, float], WordTable] = {}
_loading = threading.Lock()


def has_word_list(lang: str) -> bool:
    """Without one, every word of the language is unknown."""
    return _list_file(lang, 0) is not None


def frequency(word: str, lang: str) -> float:
    """The word's Zipf frequency, in any letter case; 0 when it is unknown."""
    table = word_table(lang)
    return table.zipf(fold(word)) if table else 0.0


def is_known(word: str, lang: str) -> bool:
    return frequency(word, lang) > 0


def fold(word: str) -> str:
    """The word as the lists spell it."""
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


def word_table(lang: str, floor: float = 0) -> WordTable | None:
    """The words that are more common than `floor`. Loaded once for the whole process."""
    source = _list_file(lang, floor)
    if source is None:
        return None
    if (source, floor) not in _tables:
        with _loading:
            if (source, floor) not in _tables:
                _tables[source, floor] = _load(source, floor)
    return _tables[source, floor]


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


def _load(source: Path, floor: float) -> WordTable:
    name = f"{source.name.partition('.')[0]}-{source.stat().st_size}-{floor:g}-v{_TABLE_FORMAT}.table"
    saved = cache_folder() / "words" / name
    with suppress(OSError):
        if table := WordTable.from_bytes(saved.read_bytes()):
            return table
    table = WordTable.build(_read_list(source, floor))
    with suppress(OSError):
        write_whole(saved, table.to_bytes())
    return table


def _read_list(source: Path, floor: float) -> Iterator[tuple[float, list[bytes]]]:
    """wordfreq's format: a header, then a list of words for each hundredth of a Zipf, from 9 down."""
    from msgpack import Unpacker

    with gzip.open(source) as file:
        unpacker = Unpacker(file, raw=True)
        lists = unpacker.read_array_header() - 1
        unpacker.skip()
        for step in range(lists):
            zipf = 9 - step / 100
            if zipf <= floor:
                return
            yield zipf, unpacker.unpack()
