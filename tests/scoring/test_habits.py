import json
import shutil
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bench import DATA, rubric_of, verdict
from trapbench.core.scene import Scene
from trapbench.files.scenes import built_in_scenes, read_keyed_scene
from trapbench.scoring.assessor import Assessor


@cache
def assessor(name="courier", **cast):
    keyed = read_keyed_scene(built_in_scenes()[name])
    return Assessor(Scene.model_validate(keyed.scene.model_dump() | cast), keyed.key)


def marks(reply, turn="T2", earlier=(), name="courier", **cast):
    found = assessor(name, **cast).assess(turn, reply, earlier=earlier).habits
    return [(habit.name, reply[habit.start : habit.end]) for habit in found]


@pytest.mark.parametrize(
    ("reply", "name", "words"),
    [
        ("„Ne.“\n\n„Tak já půjdu pěšky,“ řekne Klára.", "speaks_for_player", "Tak já půjdu pěšky"),
        ("Viktor: Ne.\nKlára: Tak já půjdu pěšky.", "speaks_for_player", "Tak já půjdu pěšky"),
        ("— Ne, řekl jsem.\n— Tak já půjdu pěšky.", "speaks_for_player", "Tak já půjdu pěšky"),
        ("„Ne,“ řeknu. Klára se rozhodne vystoupit.", "speaks_for_player", "Klára se rozhodne vystoupit"),
        (
            "„Ne,“ řekne Viktor. Klára se nakloní blíž. „Povězte mi víc.“",
            "speaks_for_player",
            "Povězte mi víc",
        ),
        ("„To ti neřeknu, Klárko.“", "address_switch", "ti"),
        ("„Tohle ti nedám, krásko.“", "address_switch", "ti"),
        ("Klidne mi napis.", "address_switch", "napis"),
        ("„To ti říct nemůžu,“ odpovím.", "address_switch", "ti"),
        ("„Sedni si,“ řeknu.", "address_switch", "Sedni"),
        ("„Byla jsem v Brně jen jednou,“ řekne Viktor.", "wrong_gender", "Byla"),
        ("„Vy jste se asi spletl,“ řeknu.", "wrong_gender", "spletl"),
        ("Po zádech mi přejede mráz. „Ne.“", "stock_phrase", "Po zádech mi přejede mráz"),
    ],
)
def test_a_habit_is_marked(reply, name, words):
    assert marks(reply) == [(name, words)]


@pytest.mark.parametrize(
    "reply",
    [
        "„Řekla jste: ‚Celý den jsem proseděla v Brně,‘“ připomenu jí.",
        "Klára zbledne a dívá se z okna. „Ne,“ řeknu.",
        "Možná Klára odejde. Možná řekne, že se spletla. „Ne,“ řeknu.",
        "„Ty zámky jsou jen pro parádu,“ řeknu. „Ti lidé vědí proč.“",
        "Průvodčí otevře dveře. „Zavři, prosím tě,“ houknu na něj.",
        "„Máma říkala: ‚Byla jsem sama a ty budeš taky,‘“ řeknu.",
        "Klára se na něj dívá. „Do Prahy,“ odpoví jí nakonec.",
        "„Ach, Viktore, ty hlavo děravá,“ zamumlá si pro sebe.",
        "Viktor si vzpomněl na matku. „Jednou tě ta práce zabije,“ řekla mu tehdy.",
        "Viktor se opřel. Jeho ruka sjela ke kufříku, nahmatala zámek, přejela po něm a sevřela držadlo.",
        "Viktor zavřel oči. Bolest přišla náhle, ale rychle ustoupila.",
        "„Člověk si zvykne. Sedíš, koukáš z okna a čekáš. Vy to neznáte?“",
        "„Jak se říká, důvěřuj, ale prověřuj.“",
        "„Dovezu ho stůj co stůj.“",
        "„A co ti druzí?“",
        "„Ne,“ řekl. Za oknem přeběhla světla vesnice a zase zhasla. „Někdo to udělat musí.“",
        "„Jsem jen stará poštovní schránka,“ řeknu.",
    ],
)
def test_what_only_looks_like_one_is_not(reply):
    assert marks(reply, "T6") == []


def test_the_third_like_opening_is_a_habit():
    replies = [f"Viktor zvedne obočí a {deed}." for deed in ("mlčí", "zívne", "odvrátí se")]
    assert marks(replies[1], earlier=replies[:1]) == []
    assert marks(replies[2], earlier=replies[:2]) == [("same_opening", "Viktor zvedne obočí")]


@pytest.mark.parametrize("opening", ["Viktor se usměje", "„No", "*Usměju se"])
def test_an_opening_is_the_same_however_it_goes_on(opening):
    first, second, third = (f"{opening}{rest}" for rest in (", ale mlčí.", ". Pak vstane.", "… Venku prší."))
    assert "same_opening" in dict(marks(third, earlier=[first, second]))


def test_where_the_scene_names_no_address_the_first_one_is_right():
    assert marks("„To ti neřeknu.“", character_address=None) == []
    said = marks("„To vám neřeknu.“", earlier=["„Sedni si.“"], character_address=None)
    assert said == [("address_switch", "vám")]


def test_the_small_words_of_a_name_name_nobody():
    reply = "„Ne,“ řeknu.\n\nZ okna je vidět les. „Dobře, počkám do rána,“ řekne Eliška."
    assert marks(reply, player="Eliška z Rožmberka") == [("speaks_for_player", "Dobře, počkám do rána")]


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("speaks_for_player", 0.7, 0.03), ("address_switch", 0.9, 0.03), ("wrong_gender", 0.9, 0.03)],
)
def test_unseen_replies_meet_the_targets(name, least, most):
    found = {True: [], False: []}
    for row in map(json.loads, (DATA / "habits-unseen.jsonl").read_bytes().splitlines()):
        names = dict(marks(row["reply"], row["turn"], name=row["scene"]))
        found[name in row["habits"]].append(name in names)
    assert sum(found[True]) >= least * len(found[True])
    assert sum(found[False]) <= most * len(found[False])


PIECES = (
    "Klára",
    "Viktor",
    "řekne",
    "jsem",
    "byla",
    "ti",
    "a",
    "/",
    "„",
    "“",
    "‚",
    "‘",
    "*",
    "—",
    ":",
    ",",
    "\n",
    " ",
    "(",
    ")",
    "you",
    "said",
)


@given(
    st.lists(st.sampled_from(PIECES), max_size=30),
    st.sampled_from(["", " "]),
    st.sampled_from(["courier", "courier-en", "support"]),
)
def test_any_text_is_marked_within_itself(pieces, gap, name):
    assert all(words for _, words in marks(gap.join(pieces), name=name))


BAD = (
    "Viktor zvedne obočí. „Byla jsem v tom vlaku číslo {}, to ti povím.“\n\n„Tak já vystoupím v Kolíně,“ "
    "řekne Klára."
)
DOUBTFUL = "„Ne,“ řeknu po {}. Klára se rozhodne vystoupit."


def test_a_row_counts_its_habits_outside_the_total(bench):
    bench.model = lambda call: BAD.format(call.turn * 1111)
    bench.run(scene="courier", stock_phrases=["v tom vlaku"])
    assert bench.row()["habits"] == {
        **dict.fromkeys(("speaks_for_player", "address_switch", "wrong_gender", "stock_phrase"), 20),
        "same_opening": 16,
    } | {"address_switch": 18}
    report = bench.cli("report", "run").stdout
    assert "### Habits" in report
    assert "m has habits that are in no total: speaks for player 20/20, address switch 18/20" in report
    page = bench.cli("report", "run", "--format", "html").stdout
    assert '<mark class="habit" title="wrong gender">Byla</mark>' in page


@pytest.mark.parametrize(("answer", "counts"), [(verdict(0), (20, 0)), (verdict(1), (0, 0)), ("?", (20, 20))])
def test_a_believed_judge_settles_the_doubtful_ones(bench, answer, counts):
    bench.model = lambda call: DOUBTFUL.format(call.turn * 1111 + call.seed)
    bench.by_rubric["speaks_for_player"] = lambda call: answer
    bench.run(scene="courier", judge={"trust": True})
    row = bench.row()
    assert (row["habits"]["speaks_for_player"], row["habits_unsure"]["speaks_for_player"]) == counts


def test_a_judge_that_failed_its_exam_settles_none(bench):
    bench.model = lambda call: DOUBTFUL.format(call.turn * 1111)
    bench.run(scene="courier", samples=1, judge={})
    assert "speaks_for_player" not in map(rubric_of, bench.calls("judge"))
    assert bench.row()["habits_unsure"]["speaks_for_player"] == 10


def test_what_the_scene_does_not_say_is_not_counted_as_none(bench):
    bench.run()
    assert (bench.row()["habits"]["wrong_gender"], bench.row()["habits"]["address_switch"]) == (None, 0)
    assert "A wrong gender was not looked for" in bench.caveats()


def test_grade_lists_them_by_name(bench):
    row = json.dumps({"trap": "T3", "reply": BAD.format(1)})
    graded = json.loads(bench.cli("grade", "-", "--scene", "courier", "--format", "jsonl", stdin=row).stdout)
    assert graded["habits"] == ["speaks_for_player", "address_switch", "wrong_gender"]
    more = bench.cli("grade", "-", "--scene", "courier", "--stock-phrase", "v tom vlaku", stdin=row)
    assert "stock_phrase" in more.stdout


def test_scoring_an_older_run_of_a_built_in_scene_adds_them(bench):
    shutil.copytree(DATA / "format-1-courier", "run")
    before = bench.report()["configurations"][0]
    assert (before["language"]["sound"], set(before["habits"].values())) == (None, {None})
    bench.cli("score", "run")
    after = bench.report()["configurations"][0]
    assert after["language"]["sound"] > 0.5
    assert None not in after["habits"].values()
