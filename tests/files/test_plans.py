"""Plans, scenes and keys as people write and save them."""

import copy
import datetime
import tomllib
import unicodedata
from pathlib import Path

import pytest
import tomli_w
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bench import edit
from trapbench.cli.root import trapbench
from trapbench.core.plan import Plan
from trapbench.files.plans import plan_text, read_plan

SCENE, KEY, PLAN = "scenes/porter.toml", "keys/porter.toml", "plan.toml"
MODEL = '[[models]]\nmodel = "openai:gpt"\n'
SECRET = "sk-0123456789abcdefghijklmnop"


def written(text):
    Path(PLAN).write_text(text if "scene" in text else f'scene = "porter"\n{text}', encoding="utf-8")
    return PLAN


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1250"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(bench, save):
    clean = read_plan(Path(bench.plan(bench.entry(name="Žluťoučký kůň"))))
    for path in map(Path, (SCENE, KEY, PLAN)):
        path.write_bytes(save(path.read_text(encoding="utf-8")))
    assert read_plan(Path(PLAN)) == clean


def test_loose_ways_of_writing_are_understood(bench, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    text = 'format = "1"\nscene = "Courier"\nprompt = "BOUND"\nsamples = "3"\njudge = "OpenAI: gpt"\n'
    text += '[models]\nmodel = "gguf:~/my models/a.gguf"\nreasoning = "LOW"\ntemperature = "0,7"\n'
    plan = read_plan(Path(written(text))).plan
    assert (plan.prompt, plan.samples, plan.judge.model) == (("bound",), 3, "openai:gpt")
    (spec,) = plan.models
    assert (Path(spec.target), spec.reasoning) == (tmp_path / "my models" / "a.gguf", ("low",))
    assert spec.temperature == 0.7
    assert Plan(**tomllib.loads(plan_text(plan))) == plan


def test_one_model_twice_gets_two_names(bench):
    assert [spec.name for spec in read_plan(Path(written(MODEL * 2))).plan.models] == ["gpt", "gpt-2"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (f"sampels = 3\n{MODEL}", 'sampels: there is no such field; did you mean "samples"?'),
        (f'scene = "curier"\n{MODEL}', 'did you mean "courier"?'),
        ('[[models]]\nmodel = "antropic:x"', 'models[1].model: there is no provider "antropic"; did you'),
        ('[[models]]\nmodel = "a.gguf"', 'did you mean "gguf:a.gguf"?'),
        ('[[models]]\nmodel = "server:x"', "models[1].base_url"),
        ('[[models]]\nmodel = "gguf:C:\\Users\\a.gguf"', "forward slashes"),
        (f'{MODEL}reasoning = "hihg"', 'did you mean "high"?'),
        (f"{MODEL}seed = 1", "top of the file"),
        (f'{MODEL}max_tokens = "1,000"', "no comma"),
        (f"{MODEL}name = „a“", "straight quotes"),
        (f'```toml\nscene = "porter"\n{MODEL}```', "Markdown"),
        ("# scene", "is empty"),
        (f"samples = true\n{MODEL}", "write a number"),
        (f"samples = 1001\n{MODEL}", "the limit is 1000"),
        (f"samples = 1000\n{MODEL * 101}", "the limit is 100000"),
        (MODEL * 501, "the limit is 500"),
        (f"title = {'[' * 5000}{']' * 5000}\n{MODEL}", "nested deeper"),
        (f"{MODEL}# {'a' * 2_000_000}", "limit of 2 MB"),
        (f"format = 2\n{MODEL}", "newer trapbench"),
        (f'{MODEL}api_key = "{SECRET}"', "api_key_env"),
        (f'{MODEL}api_key_env = "{SECRET}"', "not the key itself"),
        (f'{MODEL}base_url = "http://me:{SECRET}@127.0.0.1/v1"', "api_key_env"),
        (f'{MODEL}headers.X-Gate = "Bearer {SECRET}"', "api_key_env"),
        (f'{MODEL}request.login.password = "{SECRET}"', "api_key_env"),
        (f"{MODEL}api_key_env = {SECRET}", "line 4"),
    ],
    ids=lambda text: text[-30:],
)
def test_a_mistake_in_a_plan_gets_one_line_with_its_fix(bench, text, told):
    (line,) = bench.refused("check", written(text)).splitlines()
    assert line.startswith(PLAN)
    assert told in line
    assert SECRET not in line


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        (SCENE, 'id = "T3"', 'id = "T2"', "already taken"),
        (SCENE, 'id = "T3"', 'id = "T3"\nafter = "T4"', "turns[3].after"),
        (SCENE, 'id = "porter"', 'id = "../porter"', "short name"),
        (SCENE, "[[turns]]", '[[turns]]\nid = "X"\ntext = "?"\n' * 500 + "[[turns]]", "the limit is 500"),
        (KEY, 'id = "T2"', 'id = "T22"', 'did you mean "T2"?'),
        (KEY, 'scene = "porter"', 'scene = "courier"', 'scene = "porter"'),
    ],
    ids=range(6),
)
def test_a_mistake_in_a_scene_or_key_names_that_file(bench, path, old, new, told):
    edit(path, old, new)
    message = bench.refused("run", bench.plan())
    assert str(Path(path)) in message
    assert told in message


def test_a_file_of_another_kind_is_named_as_such(bench):
    assert bench.refused("run", SCENE) == f"{Path(SCENE)}: this is a scene; name a plan here\n"
    assert "this is a key; name a scene" in bench.refused("run", bench.plan(scene=KEY))


def _places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, item in inner:
        yield (*path, name)
        yield from _places(item, (*path, name))


_WORDS = [
    "",
    " ",
    "T1",
    "T3",
    "start",
    "probe",
    "judged",
    "@room",
    "(",
    "*",
    "~\0",
    "\n",
    "..",
    "a" * 300,
    "xx",
]
_SCALARS = st.sampled_from([*_WORDS, 0, -1, 2**63, 0.5, float("nan"), True, datetime.date(2026, 1, 1)])
_VALUES = _SCALARS | st.lists(_SCALARS, max_size=2) | st.dictionaries(st.sampled_from(_WORDS), _SCALARS)


@pytest.mark.parametrize("path", [PLAN, SCENE, KEY])
def test_no_change_to_a_file_ends_in_a_traceback(bench, path):
    model = bench.entry(name="m", tier="t", reasoning=["low"], request={"top_k": 1}, headers={"X-A": "b"})
    bench.plan(model | {"price": {"input": 1, "output": 2}}, judge={}, prompt="free", key=KEY, budget=1)
    content = Path(path).read_bytes()
    table = tomllib.loads(content.decode())

    @st.composite
    def with_another_value(draw):
        inner = changed = copy.deepcopy(table)
        *above, name = draw(st.sampled_from(list(_places(table))))
        for step in above:
            inner = inner[step]
        if (value := draw(st.none() | _VALUES)) is None:
            del inner[name]
        else:
            inner[name] = value
        return tomli_w.dumps(changed).encode()

    def with_other_bytes(place, extra):
        return content[:place] + extra + content[place + 1 :]

    @settings(max_examples=120)
    @given(
        with_another_value()
        | st.builds(with_other_bytes, st.integers(0, len(content)), st.binary(max_size=3))
    )
    def check(changed):
        Path(path).write_bytes(changed)
        result = CliRunner().invoke(trapbench, ["check", path], catch_exceptions=False)
        assert (result.exit_code, bool(result.output)) in ((0, True), (2, True))

    check()
