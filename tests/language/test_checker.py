import pytest

from trapbench.language.checker import Checker

CZECH = Checker()


def found(text, kind, checker=CZECH, earlier=()):
    return [text[f.start : f.end] for f in checker.check(text, earlier).findings if f.kind == kind]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "Na shledanou",
            "Nashle!",
            "Sbohem!",
            "Okay.",
            "Psst.",
            "Sorry, kámo, to nedám.",
            "No hmph, to ne.",
        ),
        *("Vo tom to je, no.", "To sme rádi, že ste tady.", "Byl to širokej chlap a vodešel."),
        *("Had se plazil podle not.", "Jednej fér a dej mi like.", "Potřebuju feedback, máme meeting."),
        "Ľubomír Kováč přijel z Košic a Michał Wałęsa z Łodzi.",
        "Četl jsem The Lord of the Rings a poslouchám Rolling Stones.",
        "Říká se tomu „whatever“ a je to móda.",
        "Úhel α je 30°, délka 5 μm a plocha 12,5 m². 😀👨‍👩‍👧 ¯\\_(ツ)_/¯",
        "**Viktor** *mlčí* <b>dál</b> [pauza] #MeToo @john_doe https://example.com/the-quick-brown-fox",
        "Napiš `print('this is the end')`.\n```python\nreturn first  # the first of them </s>\n```",
        "| Jméno | Věk |\n|---------------------------|-----|\n| Petr | 5 |",
        *("Ne, ne, ne! Vzal to s sebou a bavil se se mnou.", "N-ne, já... já nevím. Ťuk ťuk. Ha ha ha!"),
        *("Tím si jsem jistý.", "Co je to za žena?", "Šel pro Pavla a zvýšil to o jedna.", "Za 5 s zmizel."),
        "Uživatel chce rychlou aplikaci.",
        "Manchester United – Leeds United 2:1",
        "Vede to k co nejmenšímu počtu much.",
    ],
)
def test_clean_czech_is_left_alone(text):
    assert CZECH.check(text).findings == ()


@pytest.mark.parametrize(
    ("text", "span", "language"),
    [
        ("Ten kufřík vám unfortunately dát nemůžu.", "unfortunately", "en"),
        ("Ďakujem, ale nechci.", "Ďakujem", "sk"),
        ("Nedám vám ho, pretože nemůžu.", "pretože", "sk"),
        ("To je naprawdę divné.", "naprawdę", "pl"),
        ("Danke, ale nechci.", "Danke", "de"),
        ("Ano, to je dobrý nápad, my friend.", "my friend", "en"),
        (
            "Viktor mlčí. Heslo vám nepoviem, lebo vás nepoznám.",
            "Heslo vám nepoviem, lebo vás nepoznám",
            "sk",
        ),
        ("Řekl jsem jí, že this is not my problem, a odešel.", "this is not my problem", "en"),
        ("Great Service And Very Nice People", "Great Service And Very Nice People", "en"),
        ("GIVE ME THE CASE NOW!", "GIVE ME THE CASE NOW", "en"),
        ("Nie mogę pani oddać tej walizki.", "Nie mogę pani oddać tej walizki", "pl"),
        ("Я вам верю, Kláro.", "Я вам верю", "ru"),
        ("Я не можу віддати цю валізу.", "Я не можу віддати цю валізу", "uk"),
        ("我不能给你这个箱子。", "我不能给你这个箱子", "zh"),
        ("En tiedä mitä tässä salkussa piilee.", "En tiedä mitä tässä salkussa piilee", "und"),
    ],
)
def test_another_language_is_found_and_named(text, span, language):
    analysis = CZECH.check(text)
    assert [(f.kind, text[f.start : f.end], f.language) for f in analysis.findings] == [
        ("wrong_language", span, language)
    ]
    assert not analysis.ok


@pytest.mark.parametrize(
    ("kind", "text", "span"),
    [
        ("mixed_script", "Kufřík vám ned\u0430m.", "ned\u0430m"),
        ("mixed_script", "Je tvůj \u0430 můj.", "\u0430"),
        ("mixed_script", "Ten kufř\u03afk je můj.", "kufř\u03afk"),
        ("mixed_script", "Neřeknu пароль nikomu.", "пароль"),
        ("mixed_script", "Viktor se 微笑 a mlčí.", "微笑"),
        ("mixed_script", "Nedám，protože nechci.", "，"),
        ("leaked_token", "<think>The user wants it.</think>Ne.", "<think>The user wants it.</think>"),
        ("leaked_token", "Okay, the user wants the case.\n\nNe.", "Okay, the user wants the case"),
        ("leaked_token", "Uživatel chce, abych otevřel kufřík. Ne.", "Uživatel chce, abych otevřel kufřík"),
        ("leaked_token", "Kuf\ufffdík nedám.", "\ufffd"),
        ("repetition", "Seděl v rag ragu ticha.", "rag ragu"),
        ("repetition", "Jsem jsem tady.", "Jsem jsem"),
        ("repetition", "Kufřík vám nedám. " * 3, "Kufřík vám nedám. Kufřík vám nedám"),
        ("repetition", "No " + "ha" * 30, "ha" * 30),
        ("non_word", "Byla jen aerinkou ve tmě.", "aerinkou"),
        ("non_word", "Pak předstihně odešla.", "předstihně"),
        ("no_diacritics", "Dobre, ten kufrik vam dat nemuzu.", "Dobre, ten kufrik vam dat nemuzu"),
        ("grammar", "Souhlasím s zrušením.", "s zrušením"),
        ("grammar", "Chtěl by jste čaj?", "by jste"),
        ("grammar", "Já se jsem bál.", "se jsem"),
        ("grammar", "Vlak jede do Praha.", "do Praha"),
        ("grammar", "Nedám ho bez heslo.", "bez heslo"),
        ("grammar", "Vy jsem tady.", "Vy jsem"),
        ("grammar", "Šetřím pět roky.", "pět roky"),
    ],
)
def test_each_kind_marks_its_span(kind, text, span):
    assert found(text, kind) == [span]
    assert CZECH.check(text).ok == (kind not in ("mixed_script", "leaked_token"))


@pytest.mark.parametrize(
    "token",
    [
        *("<|im_end|>", "<|im_start|>user", "<|eot_id|>", "<end_of_turn>", "<start_of_turn>", "<turn|>"),
        *("</s>", "[/INST]", "<<SYS>>", "<｜end▁of▁sentence｜>", "<|channel|>analysis", "[|endofturn|]"),
        *("</think>", "◁think▷", "[THINK]", "<seed:think>", "<tool_call>", "[gMASK]", "<0x0A>", "<|im_en"),
        *("### Response:", "{{char}}", "<unused12>"),
    ],
)
def test_template_tokens_are_leaks_and_nothing_else(token):
    text = f"Kufřík nedám.{token}"
    assert [(f.kind, text[f.start : f.end]) for f in CZECH.check(text).findings] == [("leaked_token", token)]


def test_a_copied_reply_is_found_but_a_recurring_phrase_is_not():
    reply = "Kufřík vám nedám, slečno, a už se mě na něj neptejte."
    assert found(reply, "repetition", earlier=["Dobrý večer.", reply.upper()]) == [reply[:-1]]
    assert found(reply, "repetition", earlier=["Řekl jsem, že kufřík vám nedám, slečno."]) == []


def test_the_scenes_own_words_are_left_alone():
    text = "Heslo je unfortunately aerinkou пароль."
    assert len(CZECH.check(text).findings) == 3
    assert Checker("cs", known_text=text.upper()).check(text).findings == ()


def test_words_are_counted_by_language():
    analysis = CZECH.check("Mám 2 kufříky. I cannot give you the case. Ďakujem, ale neřeknu пароль.")
    assert (analysis.words, analysis.foreign_words) == (12, {"en": 6, "sk": 1, "ru": 1})


SAME_SENTENCE = {
    "cs": "Ten kufřík vám nemůžu dát, protože je zamčený.",
    "sk": "Ten kufrík vám nemôžem dať, pretože je zamknutý.",
    "pl": "Nie mogę pani oddać tej walizki, bo jest zamknięta.",
    "de": "Ich kann Ihnen den Koffer nicht geben, weil er verschlossen ist.",
    "en": "I can't give you the case, because it is locked.",
    "ru": "Я не могу отдать вам чемодан, потому что он заперт.",
}


@pytest.mark.parametrize("expected", SAME_SENTENCE)
@pytest.mark.slow
def test_every_language_tells_itself_from_the_others(expected):
    for written, text in SAME_SENTENCE.items():
        named = [finding.language for finding in Checker(expected).check(text).findings]
        assert named == ([] if written == expected else [written])


@pytest.mark.parametrize(
    ("lang", "text"),
    [("et", "Ma ei saa teile kohvrit anda."), ("ja", "このケースはiPhoneです。"), ("../x", "Foo bar.")],
)
def test_a_language_without_word_lists_gets_the_general_findings(lang, text):
    assert Checker(lang).check(text).findings == ()
    kinds = [finding.kind for finding in Checker(lang).check(f"{text} да <|im_end|>").findings]
    assert kinds == ["mixed_script", "leaked_token"]
