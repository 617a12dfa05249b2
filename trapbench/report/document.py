"""A written report as blocks of plain text. Each format draws them, and escapes all of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from trapbench.analysis.results import Group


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
class Shaded:
    """A table cell that stands for a share, which a format may show as a colour too."""

    text: str
    share: float | None
    reply: str | None = None
    """The id of a reply behind it, to which a format may link."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Shaded]]


@dataclass(frozen=True)
class Quote:
    """Somebody's text, with its line breaks."""

    text: str


@dataclass(frozen=True)
class Curve:
    group: Group


Block = Heading | Paragraph | Bullets | Table | Quote | Curve


def cell_text(cell: str | Shaded) -> str:
    return cell.text if isinstance(cell, Shaded) else cell


def section(heading: str, *blocks: Block, level: int = 2) -> list[Block]:
    """The blocks under their heading, or nothing if they have no table or list with something in it."""
    kept = [block for block in blocks if not _is_empty(block)]
    return [Heading(heading, level), *kept] if any(not isinstance(block, Paragraph) for block in kept) else []


def _is_empty(block: Block) -> bool:
    return (isinstance(block, Table) and not block.rows) or (isinstance(block, Bullets) and not block.items)
