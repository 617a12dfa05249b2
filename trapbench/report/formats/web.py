"""One self-contained HTML page, and the curve as SVG. The templates escape all text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from trapbench.core.text import one_line, printable
from trapbench.core.wording import Words
from trapbench.report.document import Block, Curve, pieces

if TYPE_CHECKING:
    from jinja2 import Environment


def _harmless(value: object) -> object:
    """Markup, which is a subclass, has been through here already."""
    return printable(value) if type(value) is str else value


def _svg_line(text: str, limit: int | None = None) -> str:
    """XML forbids two more characters than HTML does."""
    return re.sub("[\ufffe\uffff]", "\ufffd", one_line(text, limit))


def _shortened(label: str, limit: int) -> str:
    """Cut in the middle, since the level and the marks at its end tell rows apart."""
    return label if len(label) <= limit else f"{label[: limit // 2 - 1]}…{label[-(limit // 2) :]}"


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
    templates.filters.update(one_line=_svg_line, shortened=_shortened, pieces=pieces)
    templates.tests["a"] = lambda block, kind: type(block).__name__ == kind
    return templates


def svg(curve: Curve) -> str:
    return _templates().get_template("curve.svg").render(curve=curve)


def html(blocks: Sequence[Block], say: Words) -> str:
    """`blocks` open with the title."""
    met: Counter[str] = Counter()

    def is_first(message: str) -> bool:
        met[message] += 1
        return met[message] == 1

    page = _templates().get_template("report.html")
    return page.render(
        blocks=blocks, is_first=is_first, lang=say.locale, reasoning=say("Reasoning, never scored")
    )
