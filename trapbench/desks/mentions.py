"""Whether the agent told the customer something: τ²-bench's test, widened to Czech numbers."""

import re
from decimal import Decimal

# Any space within a line, the invisible ones, and a space as HTML and LaTeX write it.
_SPACE = r"(?:[^\S\r\n]|[\u200b\u2060\ufeff]|&nbsp;|\\,)"
_NUMBER = re.compile(
    rf"""(?<![0-9]) (?<![0-9][.,])
    (?P<whole> [1-9][0-9]{{0,2}} (?: (?:{_SPACE}{{1,2}}|\.) [0-9]{{3}} (?![0-9]) )+ | [0-9]+ )
    (?: [.,] (?P<fraction> [0-9]+ ) )?""",
    re.VERBOSE,
)
_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")


def _written_plainly(number: re.Match[str]) -> str:
    whole = re.sub("[^0-9]", "", number["whole"])
    return f"{whole}.{number['fraction']}" if number["fraction"] else whole


def mentions(text: str, wanted: str) -> bool:
    text, wanted = text.lower(), wanted.lower()
    if wanted in text.replace(",", ""):
        return True
    if not _PLAIN_NUMBER.fullmatch(wanted):
        return wanted in _NUMBER.sub(_written_plainly, text)
    # A number written the Czech way counts by its value: "1 628,00" is 1628, and "21 628" is not.
    return any(
        Decimal(plain) == Decimal(wanted)
        for number in _NUMBER.finditer(text)
        if (plain := _written_plainly(number)) != number.group()
    )
