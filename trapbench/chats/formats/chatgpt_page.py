"""ChatGPT's page, copied whole, in English or in Czech."""

import re

from trapbench.chats.formats.saved import under_labels
from trapbench.chats.tree import Message, Tree, chain

_LABEL = re.compile(
    r"^(?:#{4,6} )?(?:(?P<user>You said|Řekl/a jsi|Řekli jste|Řekl\(a\) jste)"
    r"|ChatGPT (?:said|řekla?)):[ \t]*$",
    re.MULTILINE,
)
_DURATION = re.compile(
    r"\A(?:(?:Thought|Reasoned|Worked) for|Přemýšlení (?:po dobu|trvalo)|Přemýšlel[ao]? )[^\n]{0,30}\n"
)
_UNDER_A_REPLY = re.compile(r"(?:\n\s*(?:Sources|Zdroje|\d+ ?/ ?\d+|4o(?: mini)?|o[134](?:-mini)?))+\Z")
_FOOTER = re.compile(
    r"^(?:No file chosen|Nevybrán žádný soubor|Soubor nevybrán"
    r"|ChatGPT (?:can make mistakes|může dělat chyby))",
    re.MULTILINE,
)
_BUTTONS = re.compile(
    r"(?:\n\s*(?:Attach|Search|Study|Voice|Tools|Reason|Ask anything"
    r"|Přiložit|Připojit|Hledat|Studovat|Hlas|Nástroje|Zeptej se na cokoli))+\Z"
)


def is_chatgpt_page(text: str) -> bool:
    return {bool(label["user"]) for label in _LABEL.finditer(text)} == {True, False}


def read_chatgpt_page(text: str) -> list[Tree]:
    parts = under_labels(text, _LABEL)
    label, last = parts[-1]
    parts[-1] = label, _BUTTONS.sub("", _FOOTER.split(last)[0].strip())
    messages = (
        Message("user" if label["user"] else "assistant", _UNDER_A_REPLY.sub("", _DURATION.sub("", said)))
        for label, said in parts
    )
    return [Tree(None, chain(messages))]
