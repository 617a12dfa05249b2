"""Markdown with a heading for each speaker, as exporters for the browser and Open WebUI write it."""

import re

from trapbench.chats.formats.saved import under_labels
from trapbench.chats.tree import Message, Tree, chain
from trapbench.core.phrase import phrase

_LABEL = re.compile(
    r"^(?:#{2,4} (?:(?P<user>You|Prompt|User)|ChatGPT|Response|Assistant|Claude|Gemini):"
    r"|### (?:(?P<capitals>USER)|ASSISTANT))[ \t]*$",
    re.MULTILINE,
)
_STAMPS = re.compile(
    r"""\A(?:\s*(?: <time\ [^<>]*>[^<]*</time>
    | (?:>\ )?\d{1,4}[./-]\ ?\d{1,2}[./-]\ ?\d{1,4},?\ \d{1,2}:\d\d[^\n]{0,60}
    | Thought\ for\ [^\n]{1,20} )(?:\n|\Z))+""",
    re.VERBOSE,
)
_QUOTATION = re.compile(r"\A\s*((?:>[^\n]*\n)+)(?=\s*\S)")
_FOOTER = re.compile(r"\n-{3,}\s*Powered by \[[^\n]*\s*\Z")
_SOURCES = re.compile(r"\n\*\*Sources:\*\*\s*(?:\n(?:[-*]|\d+\.) [^\n]*)+\Z")


def _is_users(label: re.Match[str]) -> bool:
    return bool(label["user"] or label["capitals"])


def has_headings(text: str) -> bool:
    return set(map(_is_users, _LABEL.finditer(text))) == {True, False}


def read_headings(text: str) -> list[Tree]:
    messages, doubts = [], []
    text, is_signed = _FOOTER.subn("", text)
    for label, written in under_labels(text, _LABEL):
        said = _SOURCES.sub("", _STAMPS.sub("", written))
        if _is_users(label):
            messages.append(Message("user", said))
        # Only the extension, which signs its files, shows a thought as a bare quotation.
        elif is_signed and (thought := _QUOTATION.match(said)):
            messages.append(Message("assistant", said[thought.end() :], re.sub(r"(?m)^> ?", "", thought[1])))
            doubts = [phrase("A quotation at the start of a reply was taken for the model's thought.")]
        else:
            messages.append(Message("assistant", said))
    title = re.search(r"^# (.+)", _LABEL.split(text, maxsplit=1)[0], re.MULTILINE)
    return [Tree(title[1] if title else None, chain(messages), doubts=doubts)]
