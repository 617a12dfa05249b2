"""One self-contained HTML page, and the curve as a picture. The templates escape all text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import ceil
from typing import TYPE_CHECKING

from trapbench.core.text import one_line, printable, shortened
from trapbench.core.wording import Words
from trapbench.report.document import Block, Curve, Table, pieces

if TYPE_CHECKING:
    from jinja2 import Environment

MOST_COLUMNS = 10
"""Beside the first. So many fit a window of 1,200 pixels."""
PNG_ZOOM = 2


def _harmless(value: object) -> object:
    """Markup, which is a subclass, has been through here already."""
    return printable(value) if type(value) is str else value


def _svg_line(text: str, limit: int | None = None) -> str:
    """XML forbids two more characters than HTML does."""
    return re.sub("[\ufffe\uffff]", "\ufffd", one_line(text, limit))


def _narrow_parts(table: Table) -> Iterator[Table]:
    """A wide table goes on below, with its first column repeated and its shaded columns kept apart."""
    places = range(1, len(table.columns))
    if len(places) <= MOST_COLUMNS:
        yield table
        return
    for shaded in (False, True):
        own = [place for place in places if table.columns[place].shaded == shaded]
        size = ceil(len(own) / ceil(len(own) / MOST_COLUMNS)) if own else 1
        for start in range(0, len(own), size):
            part = [0, *own[start : start + size]]
            yield Table((table.columns[at] for at in part), ([row[at] for at in part] for row in table.rows))


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_harmless,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(
        one_line=_svg_line, shortened=shortened, pieces=pieces, narrow_parts=_narrow_parts
    )
    templates.tests["a"] = lambda block, kind: type(block).__name__ == kind
    return templates


def svg(curve: Curve) -> str:
    return _templates().get_template("curve.svg").render(curve=curve)


def png(curve: Curve) -> bytes:
    """In a font of its own, and in the machine's only for letters that this one lacks."""
    import font_source_sans_pro
    import resvg_py

    return resvg_py.svg_to_bytes(
        svg(curve),
        zoom=PNG_ZOOM,
        font_dirs=[font_source_sans_pro.font_directory],
        sans_serif_family="Source Sans Pro",
    )


def html(blocks: Sequence[Block], say: Words, *, is_article: bool = False) -> str:
    """`blocks` open with the title. An article is one narrow column, with pictures that lie beside it."""
    met: Counter[str] = Counter()

    def is_first(message: str) -> bool:
        met[message] += 1
        return met[message] == 1

    page = _templates().get_template("report.html")
    return page.render(
        blocks=blocks,
        is_first=is_first,
        is_article=is_article,
        lang=say.locale,
        reasoning=say("Reasoning, never scored"),
    )
