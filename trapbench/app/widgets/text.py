"""Text for widgets."""

from textual.content import Content

from trapbench.core.text import printable


def literal(text: str) -> Content:
    """Text that is neither markup nor control codes."""
    return Content(printable(text))
