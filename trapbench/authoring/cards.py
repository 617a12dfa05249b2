"""Reads a character card of version 1, 2 or 3, as JSON, PNG or CHARX."""

import base64
import re
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from trapbench.core.errors import InputError
from trapbench.core.phrase import marked
from trapbench.core.wording import say
from trapbench.files.reading import check_size, decode, parse_json, read_text
from trapbench.files.validation import validate

MAX_FILE_BYTES, MAX_CARD_BYTES = 200_000_000, 20_000_000
_FORMS = marked("a card is a PNG, JSON or CHARX file, as SillyTavern and its kin export it")
_TELLING_FIELDS = {"first_mes", "mes_example", "personality", "scenario", "char_persona", "char_greeting"}


def _older(*names: str) -> Any:
    """Early cards name a field in their own way."""
    return Field("", validation_alias=AliasChoices(*names))


def _entries(written: Any) -> Any:
    return list(written.values()) if isinstance(written, dict) else written


class _Lenient(BaseModel):
    """Programs add fields of their own, and write an empty one as null, "", [] or {}."""

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_fields(cls, table: Any) -> Any:
        return (
            {name: value for name, value in table.items() if value not in (None, "", [], {})}
            if isinstance(table, dict)
            else table
        )


class LoreEntry(_Lenient):
    content: str = ""
    enabled: bool = True
    disable: bool = False
    constant: bool = False
    insertion_order: float = 0

    @property
    def is_always_on(self) -> bool:
        """A line such as "@@activate" in its content outranks its fields."""
        decorators = set(re.findall(r"(?m)^@@(\w+)", self.content))
        is_on = "activate" in decorators or (self.constant and "dont_activate" not in decorators)
        return is_on and self.enabled and not self.disable


class Lorebook(_Lenient):
    entries: Annotated[list[LoreEntry], BeforeValidator(_entries)] = []


class Card(_Lenient):
    name: str = _older("name", "char_name")
    nickname: str = ""
    description: str = _older("description", "char_persona")
    personality: str = ""
    persona: Any = None
    """Agnai's, in a form of its own."""
    scenario: str = _older("scenario", "world_scenario")
    first_mes: str = _older("first_mes", "char_greeting", "greeting")
    mes_example: str = _older("mes_example", "example_dialogue", "sampleChat")
    system_prompt: str = ""
    post_history_instructions: str = ""
    creator_notes: Any = None
    alternate_greetings: list[Any] = []
    group_only_greetings: list[Any] = []
    assets: list[Any] = []
    character_book: Lorebook = Lorebook()
    extensions: Any = None


def _from_picture(path: Path) -> str:
    from PIL import Image, PngImagePlugin

    # Cards keep their lorebooks and even their pictures as text, far beyond Pillow's own limits.
    PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY = MAX_CARD_BYTES, MAX_FILE_BYTES
    try:
        with Image.open(path) as picture:
            chunks = {name.lower(): text for name, text in getattr(picture, "text", {}).items()}
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise InputError(
            say("{path}: the picture is damaged or too large; download the card again", path=path)
        ) from None
    # A card of version 3 also carries a poorer copy for older programs.
    if not (packed := chunks.get("ccv3") or chunks.get("chara")):
        raise InputError(
            say(
                "{path}: this is no character card, only a picture; a site or an editor that converts "
                "pictures drops the card, so take the original PNG",
                path=path,
            )
        )
    check_size(len(packed), MAX_CARD_BYTES, str(path))
    try:
        return decode(base64.b64decode(packed + "=="), str(path))
    except (ValueError, InputError):
        raise InputError(
            say("{path}: the card inside the picture is damaged; download it again", path=path)
        ) from None


def _from_archive(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("card.json") as file:
            raw = file.read(MAX_CARD_BYTES + 1)
    except KeyError:
        raise InputError(
            say(
                "{path}: this is no character card, since the archive has no card.json; {forms}",
                path=path,
                forms=say.later(_FORMS),
            )
        ) from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise InputError(
            say("{path}: the archive is damaged or locked; download the card again", path=path)
        ) from None
    check_size(len(raw), MAX_CARD_BYTES, f"{path}: card.json")
    return decode(raw, str(path))


def _card_text(path: Path) -> str:
    """The file's content tells its form, whatever its name ends in."""
    if not path.is_file():
        return read_text(path, MAX_CARD_BYTES)
    check_size(path.stat().st_size, MAX_FILE_BYTES, str(path))
    with path.open("rb") as file:
        start = file.read(4)
    if zipfile.is_zipfile(path) or start == b"PK\3\4":
        return _from_archive(path)
    if start.startswith((b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"GIF8")):
        return _from_picture(path)
    try:
        return read_text(path, MAX_CARD_BYTES)
    except InputError as error:
        cause = str(error).removeprefix(f"{path}: ").partition(";")[0]
        raise InputError(
            say(
                "{path}: this is no character card ({cause}); {forms}",
                path=path,
                cause=cause,
                forms=say.later(_FORMS),
            )
        ) from None


def read_card(path: Path) -> Card:
    text = _card_text(path)
    if not text.lstrip().startswith(("{", "```")):
        raise InputError(
            say(
                "{path}: this is no character card; {forms}. A plain description can be given instead",
                path=path,
                forms=say.later(_FORMS),
            )
        )
    try:
        table = parse_json(text, str(path))
    except InputError as error:
        raise InputError(
            say("{error}; so this is no character card, or a damaged one", error=error)
        ) from None
    has_spec = str(table.get("spec", "")).startswith("chara_card")
    fields = table.get("data") if has_spec or isinstance(table.get("data"), dict) else table
    if not isinstance(fields, dict) or not (has_spec or _TELLING_FIELDS & fields.keys()):
        raise InputError(
            say(
                "{path}: this is no character card, since it has none of a card's fields, such as "
                "first_mes; {forms}",
                path=path,
                forms=say.later(_FORMS),
            )
        )
    card = validate(Card, fields, str(path))
    if not any(
        text.strip()
        for text in (card.description, card.personality, card.scenario, card.first_mes, card.system_prompt)
    ):
        raise InputError(say("{path}: the card is empty; it needs a description or a greeting", path=path))
    return card
