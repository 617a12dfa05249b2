"""Whatever a model, a judge or a user wrote stays text in every format."""

import csv
import io
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console

from tests.support.runs import make_run, model
from trapbench.analysis.results import gather
from trapbench.core.readings import Analysis, Finding
from trapbench.core.records import Failure
from trapbench.core.stored import Span
from trapbench.core.text import one_line, printable
from trapbench.core.wording import Words
from trapbench.report.data.json_report import json_text
from trapbench.report.document import Bullets, Heading, Mark, Paragraph, Quote, Table, pieces
from trapbench.report.export import render
from trapbench.report.formats.markdown import markdown
from trapbench.report.formats.terminal import renderable
from trapbench.report.outlines import APPENDIX, FULL, write

TRICKS = [
    *"\\|`*_~#>-+=@$&<>[](){}!:\"';,. \n\r\t\x00\x07\x85\x9b\u2028\u202e\uffff1ař",
    *("[pauza] Ne. [/OOC]", "\x1b[31m", "<script>", "</style>", "</title>", "<!--", "]]>", "&amp;", "&#60;"),
    *("```", "---", "    ", "1. ", "2) ", "![a](b)", "[a]: b", "<1%", ">99%", "< 1", "http://a.test", "=1+1"),
    *('" onclick="x', "{rows}", "~~a~~", "__a__", "<a@b.test>"),
]
texts = st.lists(st.sampled_from(TRICKS), min_size=1, max_size=8).map("".join).filter(str.strip)
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def parsed(source):
    """The blocks of some Markdown, and the text of each. Any inline markup fails."""
    tokens = PARSER.parse(source)
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} <= {"text", "hardbreak"}
    return [token.type for token in tokens], ["".join(c.content or "\n" for c in line) for line in inlines]


def drawn(blocks, width):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(renderable(blocks))
    return console.file.getvalue()


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def shape(self):
        return {(tag, *attributes) for tag, attributes in self.tags}


def results_with(text):
    """A run with this text wherever a model, a judge, a server or a user can put one."""
    made = make_run(model("m"), model("n"), samples=2)
    named = {"name": f"{text}m", "tier": text, "model": f"openai:{text}"}
    first, second = made.run.setup.plan.models
    made.run.revise(made.run.setup.with_plan(title=text, models=(first.model_copy(update=named), second)), 2)
    made.believe(f"openai:{text}", trusted=True, passed=False).play(f"{text}m", [8, 5], text=text).play(
        "n", [1]
    )
    reply, whole = made.reply(f"{text}m", 1, "T5"), {"start": 0, "end": len(text)}
    made.verdict(reply, "T5", 0, by="judge", reason=text, evidence=[Span(**whole)], fields={"note": text})
    made.read(reply, language=Analysis(words=1, findings=[Finding(kind="grammar", note=text, **whole)]))
    made.add(Failure(name="n", reason=text))
    return gather([made.run])


@settings(max_examples=600)
@given(texts)
def test_markdown_blocks_keep_their_text_and_shape(text):
    def blocks(words):
        return [Heading(words), Paragraph(words), Bullets([words]), Table([words, "b"], [[words, words]])]

    kinds, shown = parsed(markdown(blocks(text)))
    assert kinds == parsed(markdown(blocks("a")))[0]
    assert shown == [one_line(text)] * 4 + ["b"] + [one_line(text)] * 2


@settings(max_examples=300)
@given(texts)
def test_a_markdown_quote_keeps_its_lines_inside_it(text):
    kinds, shown = parsed(markdown([Quote(text)]))
    assert set(kinds[1:-1]) <= {"paragraph_open", "inline", "paragraph_close"}
    assert "\n".join(shown).split("\n") == [one_line(line) for line in text.splitlines() if line.strip()]


def test_github_makes_no_link_mention_or_formula():
    text = markdown([Paragraph("https://a.test www.a.test @you $x$ :smile: max_tokens <1% $0.25")])
    assert text == "https\\://a.test www\\.a.test \\@you \\$x\\$ \\:smile: max_tokens <1% $0.25\n"


@pytest.fixture(scope="module")
def harmless_page():
    return Page(render(results_with("a"), "html", appendix=True))


@settings(max_examples=25)
@given(texts)
@example("".join(TRICKS))
def test_a_whole_report_keeps_text_as_text(harmless_page, text):
    results = results_with(text)
    forms = {form: render(results, form, appendix=True) for form in ("md", "html", "svg", "csv", "json")}
    forms["terminal"] = drawn(write(FULL + APPENDIX, results, Words()), 100)
    assert not [form for form, output in forms.items() if CONTROLS.search(output)]

    assert parsed(forms["md"])[1][0] == one_line(text)

    page = Page(forms["html"])
    assert page.shape == harmless_page.shape
    assert printable(text) in page.text

    drawing = {node.tag.partition("}")[2] for node in ElementTree.fromstring(forms["svg"]).iter()}
    assert drawing == {"svg", "style", "rect", "line", "text", "g", "title", "circle"}

    head, *lines = csv.reader(io.StringIO(forms["csv"]))
    assert [len(line) for line in lines] == [len(head)] * 2
    assert lines[0][2] in (one_line(text), f"'{one_line(text)}")
    assert not [cell for line in lines for cell in line if cell.startswith(("=", "+", "-", "@"))]

    assert json.loads(forms["json"])["configurations"][0]["tier"] == text


def test_json_survives_half_a_character():
    assert json.loads(json_text("\ud800ř").encode()) == "\ud800ř"


@given(texts)
def test_the_terminal_shows_markup_literally(text):
    assert drawn([Paragraph(text)], 400).strip() == one_line(text)


@pytest.mark.parametrize("width", [50, 80, 160])
def test_a_wide_table_goes_on_below_and_loses_no_cell(width):
    cells = [f"cell{number:02}" for number in range(30)]
    text = drawn([Table(["Name", *(["A long heading"] * 30)], [["row", *cells]])], width)
    assert re.findall(r"cell\d\d", text) == cells
    assert max(map(cell_len, text.splitlines())) <= width


def test_the_page_needs_nothing_from_outside_and_its_links_lead_somewhere(harmless_page):
    attributes = [attributes for _, attributes in harmless_page.tags]
    ids = [item["id"] for item in attributes if "id" in item]
    links = [item["href"] for item in attributes if "href" in item]
    assert len(ids) == len(set(ids))
    assert len(links) > 16
    assert set(links) <= {f"#{name}" for name in ids}
    assert not [item for item in attributes if "src" in item]


def test_the_curve_has_a_dot_for_each_whole_sample(written):
    made = make_run(model("m"), samples=4).believe().play("m", [8, 8, 5, None])
    curve = written(made, form="svg")
    assert curve.count("<circle") == 3
    assert "° some samples are unscored." in curve


@pytest.mark.parametrize(("locale", "delimiter", "mean"), [("en", ",", "7.5"), ("cs", ";", "7,5")])
def test_csv_opens_in_each_locales_excel(written, locale, delimiter, mean):
    text = written(make_run(model("m"), samples=2).believe().play("m", [8, 7]), form="csv", locale=locale)
    assert text.startswith("\ufeff")
    assert mean in list(csv.reader(io.StringIO(text), delimiter=delimiter))[1]


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12)), max_size=5))
def test_overlapping_marks_cut_the_text_without_changing_it(spans):
    marks, text = sorted(Mark(*sorted(span), "hint", "") for span in spans), "0123456789"
    cut = list(pieces(text, marks))
    assert "".join(piece for piece, _ in cut) == text
    for piece, over in cut:
        assert sorted(over) == [mark for mark in marks if mark.start <= int(piece[0]) < mark.end]
