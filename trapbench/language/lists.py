"""Lists and tables, whose lines share most of their words and are no loop for that."""

import re
from collections import Counter

_ITEM = re.compile(
    r"""^[ \t]{0,8}\**(?:[-*•|]|(?:\w+[ ])?\d{1,3}[.):]\**|[A-Za-z]\))[ ](?P<marked>.+)
    | (?:^|(?<=[.!?][ ])) (?P<figures> [^\n.!?\d]{0,200}\d (?:[^\n.!?]|[.!?](?![ ]))* )""",
    re.MULTILINE | re.VERBOSE,
)
"""A line with a bullet or a number before it, or a line or sentence that holds a figure."""
_FEWEST_ITEMS = 3
_OWN_SHARE = 0.25


def list_items(text: str) -> list[int]:
    """Where the items start, if enough of them say something that no other does, numbering aside."""
    items = list(_ITEM.finditer(text))
    contents = Counter((item["marked"] or item["figures"]).strip(" .!?") for item in items)
    own = sum(count == 1 for count in contents.values())
    return [item.start() for item in items] if own >= max(_FEWEST_ITEMS, _OWN_SHARE * len(items)) else []
