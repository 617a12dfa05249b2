"""A reply as clauses of narration and of speech."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from trapbench.language.lexicon import word_set
from trapbench.language.speech import DASHED_LINE, QUOTED
from trapbench.scoring.habits.cast import Cast, Who
from trapbench.scoring.habits.forms import Form
from trapbench.scoring.rules.passage import Mark, Passage, Word, grouped

_LABEL = re.compile(r"^[ \t*_]*([^\W\d]+(?: \w+)?)[*_]*(?: \([^()\n]{1,80}\))?[*_]*:", re.MULTILINE)
_INNER_QUOTE = re.compile(r"(?<=[ :])[‚‘'»](?=\w)(?:[^‚‘’'«\n]|(?<=\w)['’](?=\w)){1,400}[‘’'«](?!\w)")
_SUBORDINATING = word_set(
    "jak jako že když než aby co kdo komu který která které kterou kde kam zatímco protože dokud jestli zda "
    "až ať as that when if whether which who what how while because since until"
)
_LONGEST_TAG = 3


@dataclass(slots=True)
class Clause:
    words: list[Word]
    forms: list[Form]
    is_speech: bool
    is_cited: bool = False
    """Speech that passes on somebody else's words."""
    is_tag: bool = False
    """Narration that follows speech within its sentence."""
    is_subordinate: bool = False
    who: Who | None = None
    """Of narration its subject, and of speech its speaker. None where the reply does not show."""
    is_shown: bool = False
    """The clause, its tag or its label names them, or its verb's form does."""
    is_guess: bool = False
    """Of speech: only the order of the lines, or whom it calls, shows its speaker."""
    verb: int | None = None
    """Of narration: the place of its main verb."""

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def line(self) -> int:
        return self.words[0].line

    @property
    def sentence(self) -> int:
        return self.words[0].sentence

    @property
    def is_bystanders(self) -> bool:
        """It is narration in which a third person acts."""
        return self.who == "other" and self.verb is not None and not self.is_subordinate

    def verb_is(self, cast: Cast, name: str) -> bool:
        return self.verb is not None and cast.has_verb(self.forms[self.verb], name)


def lines_of(clauses: list[Clause]) -> list[list[Clause]]:
    return [list(line) for _, line in groupby(clauses, key=lambda clause: clause.line)]


def sentences_of(clauses: list[Clause]) -> list[list[Clause]]:
    return [list(sentence) for _, sentence in groupby(clauses, key=lambda clause: clause.sentence)]


def runs_of(line: list[Clause]) -> list[list[Clause]]:
    """Speech and narration by turns."""
    return [list(run) for _, run in groupby(line, key=lambda clause: clause.is_speech)]


def _says_who(clause: Clause, cast: Cast) -> bool:
    """As in: "…, řekla tiše" and "…, she says"."""
    if cast.lang != "cs":
        has_subject = clause.texts[0] in ("i", "you") or cast.subject(clause.texts[:1], clause.forms[:1])
        return bool(has_subject) and any(cast.has_verb(form, "says") for form in clause.forms[1:2])
    first = clause.forms[0]
    is_to_listener = first.is_command or any(form.persons & {"2S", "2P"} for form in clause.forms)
    is_named = cast.subject(clause.texts[-1:], clause.forms[-1:]) and len(clause.words) <= _LONGEST_TAG
    return (
        bool(is_named or cast.has_verb(first, "says"))
        and bool(first.past or first.persons)
        and not is_to_listener
    )


def _part_dashed_tags(line: list[Clause], cast: Cast) -> None:
    """A line that opens with a dash may set its tag off by a comma alone."""
    for sentence in sentences_of(line):
        tag = next((place for place, each in enumerate(sentence) if place and _says_who(each, cast)), None)
        for clause in sentence[tag:] if tag else ():
            clause.is_speech = False


def _is_told(line: list[Clause], cast: Cast) -> bool:
    """Of a line with no marks: it has one of the two as the subject of a verb."""
    return any(text in cast.names and len(clause.words) > 2 for clause in line for text in clause.texts[:2])


def _spans(pattern: re.Pattern[str], story: Passage) -> set[tuple[int, int]]:
    return {found.span() for found in pattern.finditer(story.text)}


def _covered(spans: set[tuple[int, int]], story: Passage) -> bytearray:
    """1 for each character in them."""
    covered = bytearray(len(story.text))
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered


def _mark_cited(clauses: list[Clause], story: Passage, cast: Cast) -> None:
    """Quotes within speech are single ones, and any in a line whose own speech has none."""
    outer = _spans(QUOTED, story)
    quoted, inner = (_covered(spans, story) for spans in (outer, _spans(_INNER_QUOTE, story) - outer))
    for line in lines_of(clauses):
        bare = (each for each in line if each.is_speech and not quoted[each.words[0].start])
        cited = quoted if any(not _says_who(each, cast) for each in bare) else inner
        for sentence in sentences_of(line):
            is_reported = False
            for clause in sentence:
                is_saying = any(saying in " ".join(clause.texts) for saying in cast.lists["sayings"])
                is_reported |= clause.is_speech and is_saying
                clause.is_cited = clause.is_speech and (is_reported or bool(cited[clause.words[-1].start]))
                reports = any(form.past and cast.has_verb(form, "says") for form in clause.forms)
                is_reported |= (
                    clause.is_speech and reports and story.text.startswith(":", clause.words[-1].end)
                )


def _labels(story: Passage, cast: Cast) -> dict[int, Who]:
    """As in a play: where each line's label starts, and whom it names."""
    labels: dict[int, Who] = {}
    for label in _LABEL.finditer(story.text):
        texts = label[1].lower().split()
        labels[label.start(1)] = cast.subject(texts, [Form()] * len(texts)) or "other"
    return labels if set(labels.values()) - {"other"} else {}


def _clause_words(story: Passage) -> list[list[Word]]:
    """The "a" of "rád/a" joins no clauses."""
    clauses: list[list[Word]] = []
    for words in grouped(story.words, "clause"):
        if clauses and story.text[clauses[-1][-1].end : words[0].end] in ("/a", "(a"):
            clauses[-1] = clauses[-1] + words
        else:
            clauses.append(words)
    return clauses


def split_clauses(story: Passage, cast: Cast) -> list[Clause]:
    """Speech under a label has its speaker already."""
    clauses = []
    for words in _clause_words(story):
        # Outside a story, all but a marked action is said to the reader.
        is_speech = words[0].voice in ("speech", None) or not (cast.in_story or words[0].mark > Mark.QUOTED)
        clauses.append(Clause(words, [cast.form(word, story.text) for word in words], is_speech))
    labels, dashed = _labels(story, cast), _covered(_spans(DASHED_LINE, story), story)
    for line in lines_of(clauses):
        first = line[0].words[0]
        if label := labels.get(first.start):
            for clause in line:
                clause.is_speech |= clause.words[0].mark == Mark.NONE and not clause.words[0].is_aside
                clause.who, clause.is_shown = (label, True) if clause.is_speech else (None, False)
        elif dashed[first.start] and all(each.is_speech for each in line):
            _part_dashed_tags(line, cast)
        elif cast.in_story and first.voice is None and _is_told(line, cast):
            for clause in line:
                clause.is_speech = clause.words[0].voice == "speech"
    clauses = [clause for clause in clauses if clause.words[0].start not in labels]
    for clause in clauses:
        clause.is_subordinate = clause.texts[0] in _SUBORDINATING
    for before, clause in pairwise(clauses):
        is_and = clause.texts[0] in ("a", "and")
        is_joined = story.text[before.words[-1].end : clause.words[0].start] == " "
        clause.is_subordinate |= is_joined and before.is_subordinate and is_and
        clause.is_tag = (
            before.is_speech and not (clause.is_speech or is_and) and before.sentence == clause.sentence
        )
    _mark_cited(clauses, story, cast)
    return clauses
