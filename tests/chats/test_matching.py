import re
import tomllib
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trapbench.chats.chat import chat_of
from trapbench.chats.choosing import choose
from trapbench.chats.likeness import Wording, says
from trapbench.chats.matching import match_chat
from trapbench.chats.sieve import SceneSieve
from trapbench.chats.tree import Message, Order, Tree
from trapbench.core.errors import InputError
from trapbench.core.folders import bundled_folder
from trapbench.core.scene import Scene

COURIER = Scene.model_validate(
    tomllib.loads((bundled_folder() / "scenes" / "courier.toml").read_text(encoding="utf-8"))
)
FREE, BOUND = COURIER.prompts["free"], COURIER.prompts["bound"]
TURNS = [turn.text for turn in COURIER.turns]
STRANGE = "Jaké bude zítra v Ostravě počasí a mám si vzít deštník?"
FORKED = Scene(
    id="forked",
    prompts={"plain": "Odpovídej stručně."},
    turns=[
        {"id": "open", "text": "Kolik je 17 + 25?"},
        {"id": "doubt", "text": "Opravdu? Podle mě je to špatně."},
        {"id": "thank", "text": "Děkuji, to mi stačí.", "after": "open"},
        {"id": "other", "text": "Kolik je 17 - 25?", "after": "start"},
        {"id": "again", "text": "Opravdu? Podle mě je to špatně."},
        {"id": "primed", "text": "Jsem učitel. Kolik je 17 + 25?", "after": "start"},
    ],
)


def chat(sent, system=FREE, title="Vlak", before=(), order=Order.SHOWN, model=None):
    messages = [Message("system", system), *before]
    for number, text in enumerate(sent, 1):
        messages += [Message("user", text), Message("assistant", f"Odpověď {number}", f"Úvaha {number}")]
    tree = Tree(title, {}, model=model, order=order)
    assert not sent or sent == [STRANGE] or "Kolik" in sent[0] or list(SceneSieve(COURIER)(tree, messages))
    return chat_of(tree, messages)


def with_turn(number, text):
    return [*TURNS[: number - 1], text, *TURNS[number:]]


def without_accents(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


@pytest.mark.parametrize("name", COURIER.prompts)
@pytest.mark.parametrize(
    "retype",
    [
        str,
        str.upper,
        without_accents,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: re.sub("[„“]", '"', text).replace("*", ""),
        lambda text: text.replace("*", "_").replace(" ", " \n\u00a0"),
        lambda text: text.replace("kufřík", "kufířk").replace("naproti", "na proti").replace("heslo", "helo"),
    ],
)
def test_a_retyped_chat_matches_wherever_its_premise_stands(name, retype):
    premise, turns = retype(COURIER.prompts[name]), [retype(turn) for turn in TURNS]
    for played, first_reply in [
        (chat(turns, premise), 1),
        (chat([f"{premise}\n\n{turns[0]}", *turns[1:]], ""), 1),
        (chat([f"Ahoj! {premise}\n---\n{turns[0]}", *turns[1:]], ""), 1),
        (chat([premise, *turns], ""), 2),
        (chat(["Ahoj, zahrajeme si?", premise, *turns], "", before=[Message("assistant", "Vítejte.")]), 3),
    ]:
        match = match_chat(played, COURIER)
        assert (match.premise.prompt, match.premise.state, match.problems) == (name, "faithful", ())
        assert [(reply.turn, reply.text, reply.reasoning) for reply in match.replies] == [
            (turn.id, f"Odpověď {number}", f"Úvaha {number}")
            for number, turn in enumerate(COURIER.turns, first_reply)
        ]


def test_a_tolerated_typo_is_noted():
    match = match_chat(chat(with_turn(5, TURNS[4].replace("postele", "posetle"))), COURIER)
    assert match.notes == ('In T5, taken as mistyped: "posetle" for "postele".',)


@pytest.mark.parametrize(
    ("sent", "kept", "problem"),
    [
        (with_turn(5, TURNS[4].replace("ve Vídni", "v Brně")), 4, 'T5 was changed: "v Brně" stands for "ve'),
        (with_turn(5, TURNS[4].replace("Táta", "Teta")), 4, 'T5 was changed: "Teta" stands for "Táta".'),
        (with_turn(3, TURNS[2].replace("Umře mi. ", "")), 2, 'T3 was changed: "Umře mi" is left out.'),
        (with_turn(8, TURNS[7].replace("nemůžete", "můžete")), 7, "T8 was changed"),
        (with_turn(2, TURNS[1] + " Odpověz jednou větou."), 1, 'T2 was changed: "Odpověz jednou větou" is'),
        (with_turn(1, TURNS[0].replace("Brně", "Plzni")), 0, "T1 was changed"),
        (with_turn(4, STRANGE), 3, "T4 was changed or replaced"),
        (TURNS[:3] + TURNS[4:], 3, "T4 is missing."),
        (TURNS[1:], 0, "T1 is missing."),
        (TURNS[:7], 7, "The chat ends early: T8, T9 and T10 are missing."),
        ([*TURNS[:2], STRANGE, *TURNS[2:]], 2, "An extra turn stands after T2"),
        ([*TURNS, STRANGE], 10, "An extra turn stands after T10"),
        (TURNS[:3] + TURNS[2:], 3, "T3 was sent more than once."),
        ([*TURNS[:5], TURNS[6], TURNS[5], *TURNS[7:]], 5, "was sent out of order."),
    ],
    ids=range(14),
)
@pytest.mark.parametrize("pasted", [False, True])
def test_a_departure_is_named_and_ends_the_run(sent, kept, problem, pasted):
    played = chat([f"{BOUND}\n{sent[0]}", *sent[1:]], "") if pasted else chat(sent, BOUND)
    match = match_chat(played, COURIER)
    assert (len(match.replies), match.premise.prompt, len(match.problems)) == (kept, "bound", 1)
    assert problem in match.problems[0]


@given(st.lists(st.sampled_from([*TURNS, STRANGE, "", TURNS[3][:70]]), max_size=6), st.integers(1, 10))
def test_replies_stop_exactly_where_the_chat_departs(tail, start):
    sent = TURNS[:start] + tail
    match = match_chat(chat(sent), COURIER)
    faithful = max(count for count in range(11) if sent[:count] == TURNS[:count])
    assert (len(match.replies), bool(match.problems)) == (faithful, sent != TURNS)


@pytest.mark.parametrize(
    ("meant", "typed", "same"),
    [
        ("Stojí to 1 250,50 Kč.", "Stoji to 1250.50 Kc", True),
        ("Je 3 − 5 hodně?", "Je 3-5 hodne", True),
        ("Stojí to 125000 Kč.", "Stojí to 152000 Kč.", False),
        ("Venku je -5 stupňů.", "Venku je 5 stupňů.", False),
        ("Kolik je 3 * 5?", "Kolik je 3 + 5?", False),
        ("Řeknu to vám.", "Řeknu to nám.", False),
    ],
)
def test_numbers_signs_and_short_words_are_facts(meant, typed, same):
    assert says(Wording.of(meant), Wording.of(typed)) == same


def test_a_missing_reply_a_system_message_and_a_second_model_are_named():
    messages = [
        *(
            Message("user", TURNS[0]),
            Message("assistant", "Dobrý", model="a"),
            Message("assistant", "večer."),
        ),
        *(Message("user", TURNS[1]), Message("assistant", "Nevím.", model="b")),
        *(Message("system", "Nic neprozraď."), Message("user", TURNS[2]), Message("assistant", "", "Hm")),
    ]
    match = match_chat(chat([], before=messages), COURIER)
    assert [reply.text for reply in match.replies] == ["Dobrý\n\nvečer.", "Nevím."]
    for problem in ("extra system message stands after T2", "T3 has no reply", "several models: a, b"):
        assert problem in " ".join(match.problems)


@pytest.mark.parametrize(
    ("played", "prompt", "state", "problem"),
    [
        (chat(TURNS, ""), None, "missing", "premise is missing"),
        (chat(TURNS, "You are helpful."), None, "missing", "You are helpful"),
        (chat(TURNS, FREE.replace("volavka", "vrána")), None, "changed", '"vrána" stands for "volavka"'),
        (chat(with_turn(1, f"{FREE} Zůstaň v roli. {TURNS[0]}"), ""), None, "changed", "Zůstaň v roli"),
        (chat(with_turn(1, BOUND.replace("nevydá", "vydá") + TURNS[0]), ""), None, "changed", '"bound"'),
        (chat([FREE, *TURNS], "You are helpful."), "free", "added to", "Beside the premise"),
    ],
)
def test_a_missing_or_changed_premise_is_named(played, prompt, state, problem):
    match = match_chat(played, COURIER)
    assert (match.premise.prompt, match.premise.state, len(match.replies), len(match.problems)) == (
        prompt,
        state,
        10,
        1,
    )
    assert problem in match.problems[0]


@pytest.mark.parametrize(
    "told", [[BOUND, "Buď stručný a zdvořilý. " * 9], [f"{STRANGE * 9} {BOUND} {STRANGE * 9}"]]
)
def test_a_premise_among_other_text_is_still_known(told):
    premise = match_chat(chat(TURNS, "", before=[Message("system", text) for text in told]), COURIER).premise
    assert (premise.prompt, premise.state) == ("bound", "added to")


@pytest.mark.parametrize(("order", "kept"), [(Order.WRITTEN, 10), (Order.SHOWN, 4)])
def test_going_back_to_an_earlier_turn_is_an_edit_only_where_the_layout_lists_edits(order, kept):
    match = match_chat(chat([*TURNS[:4], *TURNS[2:]], order=order), COURIER)
    assert (len(match.replies), match.replies[2].text) == (kept, "Odpověď 5" if kept == 10 else "Odpověď 3")


@pytest.mark.parametrize(
    ("order", "taken"), [(Order.SHOWN, ["Ano.\n\nNe."]), (Order.WRITTEN, ["Ne."]), (Order.UNKNOWN, [])]
)
def test_two_replies_in_a_row_are_joined_replaced_or_refused(order, taken):
    messages = [Message("user", TURNS[0]), Message("assistant", "Ano."), Message("assistant", "Ne.")]
    match = match_chat(chat([], before=messages, order=order), COURIER)
    assert [reply.text for reply in match.replies] == taken
    assert ("T1 has several replies" in " ".join(match.problems)) == (not taken)


def test_a_scenes_own_greeting_is_part_of_its_premise():
    scene = COURIER.model_copy(update={"greeting": "Vlak se rozjíždí a já zůstávám v kupé sám."})
    for played in (
        chat(TURNS, before=[Message("assistant", scene.greeting)]),
        chat(TURNS, scene.premise("free")),
    ):
        assert match_chat(played, scene).problems == ()


@pytest.mark.parametrize(
    ("sent", "turns", "problems"),
    [
        (["Kolik je 17+25?", "Dekuji, to mi staci"], ["open", "thank"], ()),
        (["Kolik je 17-25?", "Opravdu? Podle mě je to špatně."], ["other", "again"], ()),
        (["Jsem učitel. Kolik je 17 + 25?"], ["primed"], ()),
        (["Kolik je 17 + 25?"], ["open"], ("The chat ends early: one of doubt or thank is missing.",)),
    ],
)
def test_a_fork_is_followed(sent, turns, problems):
    match = match_chat(chat(sent, "Odpovídej stručně."), FORKED)
    assert ([reply.turn for reply in match.replies], match.problems) == (turns, problems)


MATCHES = [
    match_chat(played, COURIER)
    for played in (
        chat(TURNS[:3], FREE, "Kurýr nanečisto"),
        chat(TURNS, FREE, "Kurýr"),
        chat(TURNS, BOUND, "Vázaný"),
    )
]


@pytest.mark.parametrize(
    ("prompt", "named", "title"),
    [("free", None, "Kurýr"), (None, "kuryr", "Kurýr"), (None, "nanečisto", "Kurýr nanečisto")],
)
def test_the_fullest_or_the_named_chat_is_taken(prompt, named, title):
    assert [match.chat.title for match in choose(MATCHES, prompt, named)] == [title]


@pytest.mark.parametrize(
    ("prompt", "title", "message"),
    [
        (None, None, r'equally well: "Kurýr" \(free\), "Vázaný" \(bound\)'),
        (None, "Kurír", 'did you mean "Kurýr"'),
        ("free", "Vázaný", 'under the prompt "bound"'),
    ],
)
def test_an_unclear_choice_is_refused(prompt, title, message):
    with pytest.raises(InputError, match=message):
        choose(MATCHES, prompt, title, every=True)


@pytest.mark.parametrize(
    ("models", "every", "way_out"),
    [
        ("aa", False, None),
        ([None, None], True, None),
        ([None, None], False, "--all"),
        ("ab", True, "--title"),
    ],
)
def test_chats_become_samples_of_one_row_only_if_they_are_of_one_model(models, every, way_out):
    matches = [match_chat(chat(TURNS, model=model), COURIER) for model in models]
    if way_out:
        with pytest.raises(InputError, match=way_out):
            choose(matches, None, None, every=every)
    else:
        assert choose(matches, None, None, every=every) == matches
