"""The one way in which text enters the HTML report."""

from html import escape

from trapbench.core.text import printable


def safe(text: str) -> str:
    return escape(printable(text))


def opening(name: str, style: str = "", **attributes: str) -> str:
    given = {"class": style, **attributes}
    return f"<{name}" + "".join(f' {key}="{safe(value)}"' for key, value in given.items() if value) + ">"


def tag(name: str, text: str, style: str = "", **attributes: str) -> str:
    return f"{opening(name, style, **attributes)}{safe(text)}</{name}>"
