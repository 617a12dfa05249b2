"""Gemini's activity in Google Takeout: each prompt with its reply, the newest first, as JSON or as a page."""

import re
from collections import Counter
from html import unescape
from typing import Any, NamedTuple

from trapbench.chats.formats.saved import CamelCase
from trapbench.chats.tree import Message, Order, Tree, chain

_CHAT = re.compile(r"gemini\.google\.com/app/(?:c/)?(\w+)")
_ENTRY = re.compile(r'<div class="outer-cell')
_PLAINLY_A_DATE = re.compile(r"(?=.*\d{4}).{0,40}\d{1,2}[:.]\d\d[:.]\d\d.{0,20}")
_WORDS = re.compile(r"(?:[^\W\d_]+:?\s){1,3}")
_NEARLY_ALL = 0.8


class _Html(CamelCase):
    html: str = ""


class _Detail(CamelCase):
    url: str = ""


class _Activity(CamelCase):
    title: str = ""
    time: str = ""
    title_url: str = ""
    details: list[_Detail] = []
    safe_html_item: list[_Html] = []


class _Entry(NamedTuple):
    title: str
    html: str
    links: str


def _verb(titles: list[str]) -> str:
    """How most titles open: "Prompted", in the account's language."""
    found = (_WORDS.match(title) for title in titles)
    openings = Counter(
        each[0][: word.end()] for each in found if each for word in re.finditer(r"\s", each[0])
    )
    return max(
        (words for words, count in openings.items() if count >= _NEARLY_ALL * len(titles)),
        key=len,
        default="",
    )


def _trees(entries: list[_Entry]) -> list[Tree]:
    """`entries` go from old to new. Only newer exports say which chat each belongs to."""
    verb = _verb([entry.title for entry in entries if entry.html])
    chats: dict[str | None, list[Message]] = {}
    for entry in (entry for entry in entries if entry.title.startswith(verb)):
        said = Message("user", entry.title.removeprefix(verb)), Message("assistant", entry.html)
        chat = _CHAT.search(entry.links)
        chats.setdefault(chat[1] if chat else None, []).extend(said)
    return [
        Tree(f"Gemini {name or ''}", chain(said), order=Order.WRITTEN if name else Order.LOGGED, is_html=True)
        for name, said in chats.items()
    ]


def read_takeout(rows: Any) -> list[Tree]:
    activities = sorted(map(_Activity.model_validate, reversed(rows)), key=lambda activity: activity.time)
    return _trees(
        [
            _Entry(
                each.title,
                "".join(item.html for item in each.safe_html_item),
                " ".join([each.title_url, *(detail.url for detail in each.details)]),
            )
            for each in activities
        ]
    )


def _page_entry(html: str) -> _Entry | None:
    """Its first cell holds the prompt's lines, the date, and then the reply."""
    cell = re.search(r'<div class="content-cell[^>]*>(.*?)</div>\s*<div class="content-cell', html, re.DOTALL)
    lines = re.split(r"<br\s*/?>", cell[1]) if cell else []
    date = next((at for at, line in enumerate(lines) if at and _PLAINLY_A_DATE.fullmatch(line.strip())), None)
    if date is None:
        return None
    title = unescape(re.sub(r"<[^<>]*>", "", "\n".join(lines[:date])))
    return _Entry(
        title,
        "<br>".join(lines[date + 1 :]),
        " ".join(re.findall(r'href="([^"]*)"', html[cell.end() :] if cell else "")),
    )


def is_takeout_page(text: str) -> bool:
    return text.lstrip().startswith("<") and bool(_ENTRY.search(text))


def read_takeout_page(text: str) -> list[Tree]:
    return _trees(list(filter(None, map(_page_entry, reversed(_ENTRY.split(text)[1:])))))
