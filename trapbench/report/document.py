"""A report as blocks of plain text. Each format and the app draw them, and escape all of it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple, TypeVar

from trapbench.core.interval import Interval
from trapbench.core.records import Role

T = TypeVar("T")

MarkKind = Literal["pass", "part", "fail", "flag", "break", "slip", "hint", "habit"]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    aside: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Quote:
    """Somebody's text, with its line breaks."""

    text: str


class Mark(NamedTuple):
    """Words to point out in a message."""

    start: int
    end: int
    kind: MarkKind
    note: str


class Lead(NamedTuple):
    """A reply that a cell or a search leads to."""

    message: str
    summary: str
    mark: Mark | None = None


class Replies(NamedTuple):
    title: str
    leads: list[Lead]


@dataclass(frozen=True)
class Column:
    heading: str
    id: str = ""
    """The item, or the kind of finding, that it is about."""
    short: str = ""
    long: str = ""
    """With `short`: other headings, for where there is less room or more."""
    shaded: bool = False
    """Its values are shares, which a format may show as a colour too."""


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    marks: str = ""
    """The signs in its text that a legend explains."""
    short: str = ""
    link: str | None = None
    """The id of the reply that tells most about it."""
    replies: Callable[[], Replies] | None = field(default=None, repr=False, compare=False)
    """All that are behind it; they are looked for only when asked."""


@dataclass(init=False)
class Table:
    columns: list[Column]
    rows: list[list[Cell]]
    subheadings: dict[int, str]
    """By the row that each stands above."""

    def __init__(self, columns: Iterable[str | Column], rows: Iterable[Iterable[str | Cell]]) -> None:
        self.subheadings = {}
        self.columns = [Column(column) if isinstance(column, str) else column for column in columns]
        self.rows = [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]

    @property
    def marks(self) -> str:
        return "".join(cell.marks for row in self.rows for cell in row)


Field = tuple[str | Column, Callable[[T], str | Cell]]
"""A column, and how a row's subject fills it."""


def tabulate(subjects: Iterable[T], fields: Sequence[Field[T]]) -> Table:
    return Table((column for column, _ in fields), ([cell(each) for _, cell in fields] for each in subjects))


@dataclass(frozen=True)
class Line:
    """One row in a plot. Its places are shares of the best score."""

    name: Cell
    total: Cell
    figure: Cell
    """The total, where there is room for the mean and its interval only."""
    dots: dict[float, int]
    """How many samples have each total."""
    mean: float | None
    interval: Interval | None
    reasons_much: bool
    sound: str
    """The share of its sentences with no fault of language."""


@dataclass(frozen=True)
class Plot:
    title: str
    tiers: list[tuple[str, list[Line]]]
    """The highest first."""
    ticks: list[tuple[float, str]]
    figure_heading: str
    sound_heading: str


@dataclass(frozen=True)
class Curve:
    plots: list[Plot]
    notes: list[str]


class Note(NamedTuple):
    kind: MarkKind
    lines: list[str]


@dataclass(frozen=True)
class Speech:
    """One message of a transcript."""

    id: str
    role: Role
    turn: str
    """Empty where the scene has no turns to name."""
    speaker: str
    text: str
    reasoning: str = ""
    calls: Sequence[str] = ()
    failed: bool = False
    played_again: bool = False
    starred: bool = False
    marks: Sequence[Mark] = ()
    verdicts: Sequence[Note] = ()
    flags: str = ""


@dataclass(frozen=True)
class Transcript:
    speeches: Sequence[Speech]
    lang: str


@dataclass(frozen=True)
class Folded:
    """Blocks that are shown only on request."""

    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Sides:
    """Texts next to each other, each under its heading."""

    texts: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Picture:
    file: str
    description: str


@dataclass(frozen=True)
class Links:
    files: Sequence[tuple[str, str]]
    """What each is called, and its name without an ending. A format links to the file of its own kind."""


Block = Heading | Paragraph | Bullets | Table | Quote | Curve | Transcript | Folded | Sides | Picture | Links


def section(heading: str, *blocks: Block, level: int = 2) -> list[Block]:
    """The blocks under their heading, or nothing if they have no table or list with something in it."""
    kept = [block for block in blocks if not _is_empty(block)]
    return [Heading(heading, level), *kept] if any(not isinstance(block, Paragraph) for block in kept) else []


def _is_empty(block: Block) -> bool:
    return (isinstance(block, Table) and not block.rows) or (isinstance(block, Bullets) and not block.items)


def pieces(text: str, marks: Sequence[Mark]) -> Iterator[tuple[str, list[Mark]]]:
    """The text cut wherever a mark starts or ends, each piece with the marks over it."""
    cuts = sorted(
        {0, len(text), *(min(place, len(text)) for mark in marks for place in (mark.start, mark.end))}
    )
    starting: dict[int, list[Mark]] = {}
    for mark in marks:
        starting.setdefault(mark.start, []).append(mark)
    open_marks: list[Mark] = []
    for start, end in pairwise(cuts):
        open_marks = [mark for mark in (*open_marks, *starting.get(start, ())) if mark.end > start]
        yield text[start:end], open_marks
