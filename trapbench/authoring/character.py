"""A character, from a card, a paragraph or a saved chat, as a scene's prompt and opening."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from trapbench.authoring.cards import Card, read_card
from trapbench.authoring.macros import Macros
from trapbench.chats.chat import Chat
from trapbench.chats.reading import read_chats
from trapbench.chats.tree import paragraphs
from trapbench.core.errors import InputError
from trapbench.core.kind import Address, Language
from trapbench.core.scene import Gender
from trapbench.core.schema import did_you_mean
from trapbench.core.text import encodable, one_line
from trapbench.core.wording import say
from trapbench.language.checker import Checker
from trapbench.language.czech.readings import morphology
from trapbench.models.loose_json import dig
from trapbench.scoring.habits.cast import Cast, Sides
from trapbench.scoring.habits.persons import usual_address
from trapbench.scoring.habits.speakers import read_clauses
from trapbench.scoring.rules.passage import Passage

DEFAULT_PLAYER = "Alex"
"""Czech gives this name to both genders."""
MAX_CHARACTERS = 200_000
_LONGEST_NAME = 100


@dataclass(frozen=True)
class Sources:
    """What the user has given. At least one of the first three is."""

    card: Path | None = None
    about: str = ""
    chat: Path | None = None
    chat_title: str | None = None
    character: str = ""
    player: str = ""
    lang: Language = "cs"
    address: Address | None = None
    character_gender: Gender | None = None
    player_gender: Gender | None = None


@dataclass
class Character:
    name: str
    player: str
    lang: Language
    address: Address = "vy"
    gender: Gender | None = None
    player_gender: Gender | None = None
    prompt: str = ""
    greeting: str = ""
    opening: list[dict[str, str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What was left out or changed, for the user."""


def _prompt(card: Card, about: str, lang: Language, macros: Macros) -> str:
    words = tomllib.loads(files(__package__).joinpath("prompt.toml").read_text(encoding="utf-8"))[lang]
    entries = sorted(card.character_book.entries, key=lambda entry: entry.insertion_order)
    lore = paragraphs(re.sub(r"(?m)^@@.*\n?", "", e.content) for e in entries if e.is_always_on)
    sections = {
        "description": paragraphs([card.description, about]),
        "personality": card.personality,
        "scenario": card.scenario,
        "lore": lore,
        "examples": paragraphs(re.split("(?i)<start>", card.mes_example)),
    }
    frame = (
        re.sub(r"(?i)\{\{original\}\}", lambda _: words["frame"], card.system_prompt.strip())
        or words["frame"]
    )
    parts = [frame, *(f"{words[name]}\n{text.strip()}" for name, text in sections.items() if text.strip())]
    return paragraphs(
        map(macros.fill, [*parts, _note(card), card.post_history_instructions, words["closing"]])
    )


def _note(card: Card) -> str:
    """SillyTavern's "character's note"."""
    note = dig(card.extensions, "depth_prompt.prompt")
    return note if isinstance(note, str) else ""


def _left_out(card: Card, macros: Macros) -> Iterator[str]:
    counts = {
        say("other greetings"): len(card.alternate_greetings) + len(card.group_only_greetings),
        say("lorebook entries that wait for a keyword or are switched off"): sum(
            not entry.is_always_on for entry in card.character_book.entries
        ),
        say("pictures and other assets"): len(card.assets),
    }
    parts = [f"{name} ({count})" for name, count in counts.items() if count]
    parts += [say("the creator's notes, which are not for a model")] if card.creator_notes else []
    parts += (
        [say("its persona, which is in Agnai's own form; export a V2 card to keep it")]
        if card.persona
        else []
    )
    parts += [say("its regex scripts")] if dig(card.extensions, "regex_scripts") else []
    if macros.dropped:
        names = ", ".join(f"{{{{{one_line(name, 30)}}}}}" for name in macros.dropped[:10])
        parts.append(say("macros that only a chat program can fill ({names})", names=names))
    if parts:
        yield say("Left out: {parts}.", parts="; ".join(parts))
    if card.post_history_instructions.strip() or _note(card).strip():
        yield say(
            "The instructions that a chat program sends late in the history stand at the end of the prompt."
        )
    if macros.has_chosen:
        yield say(
            "Random macros took their first choice, and dice their middle, so that all samples are alike."
        )


def _chosen_chat(path: Path, title: str | None) -> Chat:
    chats = {chat.title: chat for chat in read_chats(path).chats}
    if title is None and len(chats) == 1:
        return next(iter(chats.values()))
    if title not in chats:
        hint = did_you_mean(title or "", chats)
        if title:
            raise InputError(
                say('{path}: it has no chat "{title}"; {hint}', path=path, title=title, hint=hint)
            )
        raise InputError(
            say(
                "{path}: it holds {count} chats, so give the title of one; {hint}",
                path=path,
                count=len(chats),
                hint=hint,
            )
        )
    return chats[title]


def _open_with(character: Character, chat: Chat, path: Path, macros: Macros) -> None:
    said = [(each.role, macros.fill(each.text)) for each in chat.messages if each.role != "system"]
    runs = groupby((line for line in said if line[1]), key=lambda line: line[0])
    lines = [(role, paragraphs(text for _, text in run)) for role, run in runs]
    if not any(role == "assistant" for role, _ in lines):
        raise InputError(
            say("{path}: the chat has no reply of the character, so it cannot open a scene", path=path)
        )
    if character.greeting and lines[0][1] != character.greeting:
        character.remarks.append(say("The chat takes the place of the card's greeting."))
    character.greeting = lines.pop(0)[1] if lines[0][0] == "assistant" else ""
    texts = [text for _, text in lines]
    character.opening = [{"player": a, "model": b} for a, b in zip(texts[::2], texts[1::2], strict=False)]
    if len(texts) % 2:
        character.remarks.append(say("Left out: the chat's last message, which has no reply."))
    if len(said) < len(chat.messages):
        character.remarks.append(say("Left out: the system messages in the middle of the chat."))


def _address(character: Character) -> Address:
    """The one that the player has used, or else that which the character uses."""
    text = " ".join(each["player"] for each in character.opening) or character.greeting
    clauses = read_clauses(Passage(text, "cs"), Cast(Sides(), "cs", morphology(), in_story=True))
    return usual_address(clauses) or "vy"


def _as_name(text: str) -> str:
    return one_line(re.sub("[{}]", "", encodable(text)), _LONGEST_NAME)


def read_character(scene_id: str, sources: Sources) -> Character:
    if not (sources.card or sources.about.strip() or sources.chat):
        raise InputError(say("Give a card, a description or a saved chat."))
    card = read_card(sources.card) if sources.card else Card()
    chat = _chosen_chat(sources.chat, sources.chat_title) if sources.chat else None
    names = map(
        _as_name,
        (
            sources.character,
            card.nickname,
            card.name,
            chat.speaker("assistant") if chat else "",
            re.sub("[-_]", " ", scene_id).title(),
            scene_id,
        ),
    )
    character = Character(
        next(filter(None, names)),
        _as_name(sources.player or (chat.speaker("user") if chat else "")) or DEFAULT_PLAYER,
        sources.lang,
        gender=sources.character_gender,
        player_gender=sources.player_gender,
    )
    macros = Macros(character.name, character.player)
    about = sources.about if sources.card or sources.about.strip() or not chat else paragraphs(chat.system)
    if not (sources.card or about.strip()):
        character.remarks.append(
            say("The chat does not describe the character; add a card or a description.")
        )
    character.prompt = _prompt(card, about, sources.lang, macros)
    character.greeting = macros.fill(card.first_mes)
    if chat and sources.chat:
        _open_with(character, chat, sources.chat, macros)
        if paragraphs(chat.system) and about != paragraphs(chat.system):
            character.remarks.append(say("Left out: the chat's own system prompt."))
    story = paragraphs([character.greeting, *(text for each in character.opening for text in each.values())])
    if (size := len(character.prompt) + len(story)) > MAX_CHARACTERS:
        raise InputError(
            say(
                "The character and its opening have {size} characters, and the limit is {limit}.",
                size=size,
                limit=MAX_CHARACTERS,
            )
        )
    character.address = sources.address or _address(character)
    character.remarks += _left_out(card, macros)
    found = Checker(sources.lang).check(story[:2000])
    if 2 * sum(found.foreign_words.values()) > found.words:
        character.remarks.append(
            say(
                'The opening is not in the scene\'s language, "{lang}", which may draw a model out. '
                "Translate it, or make the scene in the other language.",
                lang=sources.lang,
            )
        )
    return character
