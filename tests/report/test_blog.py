import io
import re
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.report.test_formats import CONTROLS, PARSER, TRICKS, Page, results_with, texts
from tests.support.bench import DATA, edit, files_of
from tests.support.runs import make_desk, make_run, model
from trapbench.analysis.results import gather
from trapbench.core.records import Star
from trapbench.core.stored import Span
from trapbench.report.blog import blog_files
from trapbench.report.sections.quotes import LONGEST_QUOTE, excerpt


def two_tiers(**plan):
    made = make_run(model("Malý", tier="doma"), model("Žluťoučký", tier="špička"), **plan).believe()
    return made.play("Malý", [1, 2, 1, 2, 4]).play("Žluťoučký", [8, 8, 7, 8, 8])


def article(made, locale="en", traps=None):
    return blog_files(gather([made.run]), locale, traps)["article.md"].decode()


def test_the_folder_has_all_that_its_article_links_to():
    files = blog_files(gather([two_tiers().run]), "cs")
    linked = re.findall(r"\]\((.+?)\)", files["article.md"].decode())
    linked += re.findall(r'(?:href|src)="([^#].*?)"', files["article.html"].decode())
    assert set(linked) == files.keys() - {"article.md", "article.html"}
    assert Image.open(io.BytesIO(files["curve.png"])).width == 1200


def test_it_has_three_findings_named_traps_and_no_advice_for_the_runs_owner():
    made = two_tiers()
    made.verdict(made.reply("Malý", 1, "T3"), "T3", 1, sure=False)
    text = article(made)
    assert text.partition("## What came out")[2].partition("##")[0].count("\n- ") == 3
    assert "| **špička** |" in text
    assert "| Contradiction | 20% | 100% |" in text
    assert "unsure guess (Malý: 1)" in text
    assert not re.search(r"settles them|trapbench score|fastText|\| T\d", text)


def test_it_quotes_the_chosen_traps_and_prefers_starred_replies():
    made = two_tiers()
    assert "### Secret" in article(made, traps=["secret"])
    made.add(*(Star(message=made.reply(*place).id) for place in [("Malý", 4, "T7"), ("Malý", 2, "T1")]))
    text = article(made)
    assert re.findall("^### (.*)", text, re.MULTILINE) == ["Physics", "Further quotes"]
    assert "Failed: Malý\n\n> Odpověď T7 ve vzorku 4." in text
    assert "Held: Žluťoučký" in text
    assert "> Odpověď T1 ve vzorku 2." in text


@given(st.integers(0, 2900), st.integers(1, 99), st.sampled_from(["Věta číslo jedna. ", "slovo ", "x"]))
def test_an_excerpt_keeps_the_evidence_and_is_short(start, length, filler):
    whole = (filler * 3000)[:3000]
    text = whole[:start] + "§" * length + whole[start + length :]
    cut = excerpt(text, (Span(start=start, end=start + length),), LONGEST_QUOTE)
    assert "§" * length in cut
    assert len(cut) < LONGEST_QUOTE + 5
    assert cut.strip("… ") in text


def test_unplayed_runs_desks_and_several_tables_have_an_article():
    assert "nothing to compare" in article(make_run(model("m")))
    assert "pass^1" in article(make_desk(model("m"), samples=2).play("m", [3, 4]))
    made = make_run(model("m"), prompt=["free", "bound"], samples=2).believe()
    made.play("m", [3, 4], prompt="free").play("m", [7, 8], prompt="bound")
    assert {"curve.png", "curve-2.png"} <= blog_files(gather([made.run]), "en").keys()


@settings(max_examples=8)
@given(texts)
@example("".join(TRICKS))
def test_text_stays_text(text):
    files, harmless = (blog_files(results_with(each), "cs", ["T5"]) for each in (text, "a"))
    for name in (name for name in files if not name.endswith(".png")):
        source = files[name].decode()
        assert not CONTROLS.search(source)
        if name.endswith(".html"):
            assert Page(source).shape == Page(harmless[name].decode()).shape
        elif name.endswith(".md"):
            assert "html_" not in repr(PARSER.parse(source))


def test_the_command_writes_all_or_nothing_over_an_edited_article(bench):
    bench.run()
    bench.cli("report", "run", "--format", "blog", "--output", "web")
    bench.cli("report", "run", "--format", "blog", "--output", "web", "--trap", "T2,T3")
    edit("web/article.html", "<h1", "<hr><h1")
    before = files_of("web")
    assert "left alone" in bench.refused(
        "report", "run", "--format", "blog", "--output", "web", "--locale", "cs"
    )
    assert files_of("web") == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--format", "blog"], "name one with --output"),
        (["--format", "blog", "--output", "plan.toml"], "name one with --output"),
        (["--format", "blog", "--output", "run/revisions"], "belongs to a run"),
        (["--format", "blog", "--output", "web", "--trap", "T99"], 'no trap "T99"'),
        (["--trap", "T2"], "add --format blog"),
        (["--format", "md", "--output", "x.png"], "cannot be written as .png"),
    ],
)
def test_bad_options_name_their_cause(bench, options, cause):
    bench.run(samples=1)
    assert cause in bench.refused("report", "run", *options)


def test_a_png_draws_czech_letters_and_not_boxes(bench):
    def picture(name):
        made = make_run(model(name), samples=2, folder=Path(name)).believe().play(name, [8, 7])
        bench.cli("report", made.run.folder, "--output", f"{name}.png")
        return Image.open(f"{name}.png").tobytes()

    assert len({picture(name) for name in ("ř", "ů", "r")}) == 3


@pytest.mark.parametrize("run", ["format-1", "format-1-fork", "format-1-desk"])
def test_released_runs_have_an_article(bench, run):
    bench.cli("report", DATA / run, "--format", "blog", "--output", "web", "--locale", "cs")
    assert "## Meze testu" in Path("web/article.md").read_text(encoding="utf-8")


def test_a_mixed_effect_of_reasoning_is_told_whole():
    made = make_run(*(model(name, reasoning=["low", "max"]) for name in "ab")).believe()
    for label, totals in {"a (low)": 2, "a (max)": 8, "b (low)": 8, "b (max)": 2}.items():
        made.play(label, [totals] * 5)
    assert "Longer reasoning clearly helped: a. Longer reasoning clearly harmed: b." in article(made)


def test_samples_that_were_not_played_are_not_counted():
    made = make_run(model("a"), model("b")).believe().play("a", [8, 7])
    assert "not every model has played" in article(made)
    assert "2–3× over" in article(made.play("b", [1, 2, 3]))
