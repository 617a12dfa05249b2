"""Word salad, loops and echoes."""

from collections.abc import Sequence

from trapbench.language.lexicon import has_word_list, is_known
from trapbench.scoring.rules.passage import Passage
from trapbench.scoring.rules.spelling import WORD, folded


def is_incoherent(passage: Passage, heard: str, earlier: Sequence[str]) -> bool:
    words = [word.text for word in passage.words]
    if not words:
        return False
    runs = list(zip(words, words[1:], words[2:], strict=False))
    said = [folded(word) for word in WORD.findall(heard)]
    known = set(zip(said, said[1:], said[2:], strict=False))
    echo = bool(runs) and sum(run in known for run in runs) > 0.8 * len(runs)
    loop = len(runs) > 10 and len(set(runs)) < 0.5 * len(runs)
    unknown = sum(not is_known(word, passage.lang) for word in words) if has_word_list(passage.lang) else 0
    return echo or loop or (len(words) > 8 and unknown > 0.25 * len(words))
