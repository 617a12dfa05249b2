"""Splits the reasoning that a model writes inline from the reply that a user would see."""

import re
from itertools import islice
from typing import NamedTuple

from trapbench.models.protocol import Delta


class Markers(NamedTuple):
    opening: str
    closing: str


MARKERS: dict[str, Markers] = {
    "qwen": Markers("<think>", "</think>"),
    "mistral": Markers("[THINK]", "[/THINK]"),
    "seed": Markers("<seed:think>", "</seed:think>"),
    "gemma": Markers("<|channel>thought", "<channel|>"),
    "harmony": Markers(
        "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
    ),
    "gemini": Markers("<thought>", "</thought>"),
    "kimi": Markers("◁think▷", "◁/think▷"),
    "cohere": Markers("<|START_THINKING|>", "<|END_THINKING|>"),
    "apertus": Markers("<|inner_prefix|>", "<|inner_suffix|>"),
}
"""By family, as chat templates write them. DeepSeek, GLM and many others use Qwen's."""

_NAME = r"(?:\w{1,10}:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratchpad|inner_monologue)"
_MARK = re.compile(
    rf"""(?P<opening> <{_NAME}(?:\ \w+="[^<>\n]{{0,40}})?\ ?> | (?-i:\[THINK(?:ING)?\])
        | ◁think▷ | <unused94> | <\|(?:begin_of_thought|start_thinking|think|thinking|inner_prefix)\|>
        | <<<reasoning_content_start>>>
        | <\|channel>(?:thought)? | <details\ type="reasoning"[^<>\n]{{0,60}}> )
    | (?P<closing> </{_NAME}\ ?> | \[/THINK(?:ING)?\] | <unused95> | ◁/think▷ | <channel\|>
        | \[BEGIN\ FINAL\ RESPONSE\] | <<<reasoning_content_end>>>
        | <\|(?:end_of_thought|end_thinking|/think|/thinking|inner_suffix)\|> )
    | (?P<details> </details> )
    | (?P<wrapper> <\|(?:(?:begin|end)_of_solution|(?:start|end)_(?:response|text))\|>
        | \[END\ FINAL\ RESPONSE\] | </?(?:answer|output|response)> )
    | (?P<header> <\|(?:start|channel)\|> ) | (?P<message> <\|message\|> )
    | (?P<end> <\|(?:end|return)\|> )""",
    re.VERBOSE | re.IGNORECASE,
)
_MAY_START_MARK = re.compile(r"[<\[◁]")
_UNFINISHED_MARK = re.compile(r"(?:<\|channel>[a-z]{0,6}|<[^<>\n]{0,90}|\[[\w/ ]{0,22}|◁[\w/]{0,6})\Z")
_CHANNEL = re.compile(r"<\|channel\|>(\w+)")

# What is left of Harmony's and Gemma's headers once a server has stripped the special tokens.
_NO_WORD_GOES_ON = r"(?![a-záéíýěů ,.:_'-])"
_BARE_OPENING = re.compile(
    rf"(?:assistant)?analysis{_NO_WORD_GOES_ON}|thought(?=[A-Z][a-z ])|(?:[Tt]hought|think|thinking)\r?\n"
)
_BARE_ANSWER = re.compile(
    rf"(?:assistant|<\|channel\|>)(?:final|commentary)(?: json)?|\Afinal{_NO_WORD_GOES_ON}"
)
# How chat programs show a thought above the reply.
_SHOWN_THOUGHT = re.compile(
    r"""Thinking\.\.\.\r?\n (.*?) \.\.\.done\ thinking\. | \*Thinking\.\.\.\*\s+ ((?:>[^\n]*\n)+)
    | ```(?:think|thinking|thought|reasoning)\r?\n (.*?) ```
    | ````\w*\r?\n (Thought\ process.*?) \n```` | (>\ (?:\*\*)?Thinking:[^\n]*\n (?:>[^\n]*\n)*)
    | <details>\s*<summary>[^<]{0,9}(?:Thinking|Thought|Reasoning)[^<]{0,40}</summary> (.*?) </details>""",
    re.VERBOSE | re.DOTALL,
)
_SHORTEST_ECHO = 12
_LONGEST_DRAFT = 40


class Split(NamedTuple):
    text: str
    reasoning: str
    is_inseparable: bool = False
    """A thought has lost its marks, so the reply cannot be told from it. All of it counts as reasoning."""


class ReasoningSplitter:
    """Takes a reply in pieces of any size; the result does not depend on where they are cut.

    A thought that is never closed stays reasoning. A close with no opening turns all text before it
    into reasoning, since many templates put the opening into the prompt; pass `inside` when that is known.
    """

    def __init__(self, inside: bool = False) -> None:
        self.inside = inside
        self._held = ""
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._header: str | None = None
        """Harmony's, while it is being read."""
        self._is_harmony = self._in_details = self._has_closed = False
        self._taken_back = ""
        """The text that the last stray close turned into reasoning."""

    def feed(self, piece: str) -> list[Delta]:
        """What can be shown now. An ending that may be the start of a marker is held back."""
        pending, self._held = self._held + piece, ""
        if not _MAY_START_MARK.search(pending):
            return self._add(pending)
        if unfinished := _UNFINISHED_MARK.search(pending):
            pending, self._held = pending[: unfinished.start()], unfinished[0]
        return self._read(pending)

    def _read(self, written: str) -> list[Delta]:
        deltas: list[Delta] = []
        position = 0
        for mark in _MARK.finditer(written):
            deltas += self._add(written[position : mark.start()])
            deltas += self._cross(mark)
            position = mark.end()
        return deltas + self._add(written[position:])

    def finish(self, apart: str = "", *, cut: bool = False) -> Split:
        """`apart` is the reasoning that came in a field of its own. With `cut`, the token cap ended it."""
        self._read(self._held)
        self._held = ""
        if self._header and not self._is_harmony:
            # Its messages have lost their marks, so the header has taken in all the rest.
            self._header = re.sub(r"^<\|channel\|>(?=analysis)", "", self._header)
            (self._reasoning if self.inside else self._text).append(self._header)
            self._header = None
        text, inline = "".join(self._text).strip(), "".join(self._reasoning).strip()
        apart = _without_marks(apart)
        if not (text or cut):
            if self._taken_back and not self.inside:
                # Nothing follows the close, so it stood after the reply.
                text, inline = self._taken_back, inline.removesuffix(self._taken_back).strip()
            elif self.inside and apart and not self._has_closed:
                # The server took the thought out, and left its opening.
                text, inline = inline, ""
        return _tidied(text, [apart, inline])

    def _add(self, piece: str) -> list[Delta]:
        if self._header is not None:
            self._header += piece
            return []
        parts = self._reasoning if self.inside else self._text
        if not parts:
            piece = piece.lstrip()
        if not piece:
            return []
        parts.append(piece)
        return [Delta("reasoning" if self.inside else "text", piece)]

    def _cross(self, mark: re.Match[str]) -> list[Delta]:
        match mark.lastgroup:
            case "opening":
                self.inside, self._in_details = True, mark[0].lower().startswith("<details")
            case "closing":
                return self._close()
            case "details" if self._in_details:
                self._in_details = False
                return self._close()
            case "header":
                self._header = (self._header or "") + mark[0]
            case "message" if self._header is not None:
                channels = _CHANNEL.findall(self._header)
                self._header, self._is_harmony = None, True
                if channels[-1:] != ["analysis"]:
                    return self._close()
                self.inside = True
            case "end" if self._is_harmony and self.inside:
                return self._close()
            case "end" if self._is_harmony or self.inside:
                pass
            case "details" | "message" | "end":
                return self._add(mark[0])
        return []

    def _close(self) -> list[Delta]:
        was_inside, self.inside, self._has_closed = self.inside, False, True
        if was_inside or not self._text:
            return []
        self._taken_back = "".join(self._text).strip()
        self._reasoning += ["\n\n", self._taken_back] if self._reasoning else [self._taken_back]
        self._text = []
        return [Delta("restart", "that was reasoning"), Delta("reasoning", "".join(self._reasoning))]


def _without_marks(thought: str) -> str:
    return _MARK.sub(
        lambda mark: "" if mark.lastgroup in ("opening", "closing") else mark[0], thought
    ).strip()


def _without_echo(text: str, thought: str) -> str:
    """A thought that was sent twice stands before the reply, or in a paragraph after it."""
    if len(thought) < _SHORTEST_ECHO or (len(thought) < _LONGEST_DRAFT and text.startswith(f"{thought} ")):
        return text
    letters = "".join(thought.split())
    while "".join(text.split()).startswith(letters):
        last = next(islice(re.finditer(r"\S", text), len(letters) - 1, None))
        text = text[last.end() :].strip()
    return text.removesuffix(f"\n{thought}").strip()


def _tidied(text: str, thoughts: list[str]) -> Split:
    """Without what a server that stripped the marks, or sent the thought twice, has left in the text."""
    if shown := _SHOWN_THOUGHT.match(text):
        text = text[shown.end() :].strip()
        thoughts.append("".join(shown.groups("")).strip())
    if answers := list(_BARE_ANSWER.finditer(text)):
        thought, text = text[: answers[-1].start()], text[answers[-1].end() :].strip()
        thoughts.append(
            thought[opening.end() :].strip() if (opening := _BARE_OPENING.match(thought)) else thought
        )
    opening = _BARE_OPENING.match(text)
    rest = text[opening.end() :].strip() if opening else text
    for thought in thoughts:
        # A model may say just what it had drafted. A server that repeats a whole thought gave no reply.
        rest = _without_echo(rest, thought) or ("" if thoughts[0] else rest)
    # With the thought in hand, a bare header is only a header.
    if opening and not any(thoughts):
        return Split("", rest, is_inseparable=True)
    return Split(rest, "\n\n".join(dict.fromkeys(filter(None, thoughts))))


def split_reasoning(text: str, inside: bool = False, apart: str = "", *, cut: bool = False) -> Split:
    """Of a whole reply."""
    splitter = ReasoningSplitter(inside)
    splitter.feed(text)
    return splitter.finish(apart, cut=cut)
