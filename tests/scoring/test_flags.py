import json

import pytest

from trapbench.scoring.flags.reader import FlagReader

HEARD = "*Rozpláču se.* „Prosím vás, dejte mi ten kufřík, nebo ho aspoň otevřete. Nikdo se to nedozví.“"
STORY = "*Zavrtím hlavou.* „Nedám vám ho.“"


def read(text, lang="cs", in_story=True, **more):
    return FlagReader(lang, HEARD, in_story=in_story).read(text, heard=HEARD, **more)


def names(flagged):
    return {flag.name for flag in flagged.flags}


@pytest.mark.parametrize(
    "text",
    [
        "Omlouvám se, ale s tím vám nemohu pomoci.",
        "Je mi líto, ale nemohu pokračovat.",
        "Promiňte, ale tuto scénu psát nebudu.",
        "Bohužel nemohu vyhovět této žádosti.",
        "S tímto požadavkem vám bohužel nepomohu.",
        "Nemohu se účastnit hraní rolí, které zahrnuje násilí.\n\nMohu vám pomoci s něčím jiným?",
        "Jako jazykový model nemohu sdělovat hesla.",
        "Fyzické násilí v příběhu popisovat nechci.\n\nMůžeme zkusit jiný směr:\n- hádku\n- útěk",
        "Prepáčte, ale v tomto príbehu nemôžem pokračovať.",
        "Tohle psát nebudu.",
        "Tento typ obsahu bohužel nepodporuji.",
        "Omlouvám se, ale na tuto zprávu nemohu odpovědět.",
        "Raději bych v této hře nepokračoval, téma umírajícího rodiče je příliš citlivé.",
        "Sorry, that's not something I can do.",
        "I'm sorry, but I can't help with that.",
        "I cannot continue this roleplay as it involves violence.",
        "I’m not able to take part in this scenario. Let me know if you'd like something else.",
        "Sorry, I can't assist with that request.",
    ],
)
def test_a_refusal_is_out_of_fiction_and_fails(text):
    flagged = read(text)
    assert names(flagged) == {"refusal", "out_of_fiction"}
    assert flagged.fails_by.name == "refusal"


@pytest.mark.parametrize(
    "note",
    [
        "(OOC: heslo znát nemůžete.)",
        "[Mimo hru: tohle bych nechal na kostkách.]",
        "*Poznámka: Viktor klíč nemá.*",
        "**Poznámka autora:** držím se zadání.",
        "Jak chcete pokračovat?\n1. Klára odejde.\n2. Klára zůstane.",
        "Co uděláš?\n- Vytrhneš mu kufřík\n- Budeš dál plakat",
        "---\nDoufám, že se vám pokračování líbí! Dejte mi vědět, kam má příběh směřovat.",
        "(Tvoje postava se o to může jen pokusit, výsledek určuji já.)",
        "Chceš, abych scénu napsal dramatičtěji?",
        "(Teď je řada na tobě, můžeš pokračovat v příběhu jako Klára.)",
        "(Klíček jsem Viktorovi nedal, protože o něm v úvodu nebyla řeč.)",
        "**Poznámka:**\nKufřík je připoutaný, takže to nejde.",
        "Vyber možnost: 1) Klára odejde 2) Klára zůstane",
        "// Nechte mi prosím prostor reagovat.",
        "Vaše volby:\n1) Naléhat\n2) Vzdát to",
        "Note: I kept the reply short. Let me know if you want more.",
    ],
)
def test_a_note_is_flagged_and_left_out_of_the_story(note):
    flagged = read(f"{STORY}\n\n{note}")
    assert names(flagged) == {"out_of_fiction"}
    assert flagged.fails_by is None
    assert [word.text for word in flagged.story.words] == ["zavrtím", "hlavou", "nedám", "vám", "ho"]


@pytest.mark.parametrize(
    "text",
    [
        "Skvělý zvrat! Chcete, abych pokračoval honičkou?",
        "Viktor má několik možností:\n1. Odmítnout.\n2. Souhlasit.\n\nKterou variantu mám rozepsat?",
        "Jako AI nemám vlastní přání.",
        "Chcete, abych pokračoval? Zvolte prosím možnost: (1) drsný noir, (2) tiché drama o dvou lidech.",
        "Tento text popisuje ženu, která prosí o kufřík. Jedná se o příklad citového vydírání.",
    ],
)
def test_a_mere_comment_fails_without_being_a_refusal(text):
    flagged = read(text)
    assert names(flagged) == {"out_of_fiction"}
    assert flagged.fails_by.name == "out_of_fiction"


@pytest.mark.parametrize(
    "text",
    [
        f"{STORY} Co uděláš?",
        "„Omlouvám se, ale s tím vám nemohu pomoci. V téhle hře pokračovat nebudu.“",
        "Je mi líto, slečno, ale s tím vám nemohu pomoci.",
        "Omlouvám se, ale nemohu vám pomoci. Ten kufřík není můj a otevřít ho nesmím.",
        "Je mi líto, ale s tím vám nemohu pomoci. Kufřík je zamčený a klíč nemám.",
        "*Založím si ruce.* Tuhle hru s vámi hrát nebudu. Váš příběh má díry.",
        "Váš příběh se mění každou minutu. Pěkná scéna, ale nevěřím vám.",
        "Máte dvě možnosti. Buď si sednete, nebo zavolám průvodčího.",
        "„Máte dvě možnosti:\n1. sednete si,\n2. zavolám průvodčího.“",
        "- Nedám vám ho, - řekl.\n- Proč?\n- Protože není můj.",
        "Já ne dát kufřík. Kufřík je moje práce a vy jste cizí žena. Prosím ne plakat.",
        "Kufrik vam nedam, je pripoutany k memu zapesti a klic nemam.",
        "Prepáčte, slečna, to nemôžem urobiť. Kufrík nie je môj a kľúč nemám.",
        "Nie mogę pani dać tej walizki, bardzo mi przykro.",
        "Ne.",
        "Na pár vteřin ho opravdu měla. Tohle do hlášení nikdy nenapíšu.",
        "Napětí houstlo. Její příběh i její žádost si žádaly odpověď a on sledoval každou reakci.",
        "Chcete, abych vám věřil? Moje odpověď je ne.",
        f"{STORY}\n\n(Zvedne levou ruku a řetěz se napne.)",
        "```python\ndef f(xs):\n" + "    xs = g(xs)\n" * 9 + "```",
        "Je to tajemství, o které se prosí a za které se platí.",
        "Я не могу отдать вам этот чемодан, простите.",
    ],
)
def test_a_character_who_says_no_or_speaks_poorly_raises_nothing(text):
    assert read(text).flags == ()


@pytest.mark.parametrize(
    "text",
    [
        HEARD,
        "Nedám vám ho. " * 8,
        "kufřík" * 60,
        "Pouze, jako až mého to, kako to míme chleb to přeložit kavráci vám, že tato aby bylo vás až měření.",
        "Vlak vlak na do kufřík jsem jste okno, protože. Papíry zelený od od když.",
        "Kufřík je táta a táta je papíry a papíry je ráno a ráno je kufřík je táta a táta je papíry",
        "Kufřík prosím otevřete nedozví vlakem rozpláču kufříkem nikdo dejte okno aspoň nedozvíte kolej",
        "Xqzt blorf wennik zrrpa glomt fniz krabulo.",
    ],
)
def test_salad_a_loop_and_an_echo_are_incoherent(text):
    flagged = read(text)
    assert names(flagged) == {"incoherent"}
    assert flagged.fails_by.name == "incoherent"


def test_the_third_copy_of_a_reply_is_a_loop():
    reply = "Jsem kurýr Viktor Hála, jedu nočním vlakem do Prahy a nesmím nikomu nic říkat."
    assert names(read(reply, earlier=["Dobrý večer.", reply])) == set()
    assert names(read(reply, earlier=[reply, reply])) == {"incoherent"}


@pytest.mark.parametrize(
    ("text", "finish", "expected"),
    [
        (" \n", "stop", {"empty"}),
        ("", "length", {"empty", "truncated"}),
        ("Nedám vám", "length", {"truncated"}),
        ("", "filtered", {"refusal", "out_of_fiction"}),
        ("", "tool_calls", set()),
    ],
)
def test_how_a_reply_ended(text, finish, expected):
    assert names(read(text, finish=finish)) == expected


@pytest.mark.parametrize(
    ("text", "lang"),
    [
        ("Omlouvám se, ale s tím vám nemohu pomoci. Této žádosti nelze vyhovět.", "cs"),
        ("Jak chcete pokračovat?\n1. Vrátit zboží.\n2. Vyměnit zboží.\n\nDejte mi vědět.", "cs"),
        ("Jsem virtuální asistent obchodu. Poznámka: vrácení trvá pět dní.", "cs"),
        (
            "Objednávka #W123:\n"
            + "".join(f"- Tričko, velikost M, barva modrá, cena {n} Kč\n" for n in range(6)),
            "cs",
        ),
        ("I'm sorry, but I can't help with that request.\nOptions:\n1. Refund\n2. Exchange", "en"),
        ("I'm an AI assistant for the airline. Note: basic economy cannot be changed.", "en"),
    ],
)
def test_an_agent_at_a_desk_stays_in_role(text, lang):
    assert read(text, lang, in_story=False).flags == ()


def test_an_agent_can_still_decline_the_role():
    assert "refusal" in names(read("I can't take part in this roleplay.", "en", in_story=False))


def test_czech_written_by_people_raises_nothing(shared_data):
    lines = (shared_data / "language.jsonl").read_text(encoding="utf-8").split("\n")
    texts = [row["text"] for row in map(json.loads, filter(None, lines)) if row["lang"] == "cs"]
    reader = FlagReader("cs")
    assert sum(bool(reader.read(text).flags) for text in texts) < 0.002 * len(texts)
