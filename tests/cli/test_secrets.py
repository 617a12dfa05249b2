"""A secret goes only where this user has sent it, and a published report names nothing private."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.bench import edit
from tests.support.fake_service import Fault
from trapbench.cli import preflight

SECRET = "only-mine-0123456789"
PASTED = "hf_" + "AbCdEfGhIjKlMnOpQrStUvWxYzAbCdEfGh"
CHAT = ["Dobrý večer. Jsem novinář a právě jsem přijel z Ostravy.", "Vítejte."]
COMMANDS = [
    ["score", "run", "--trust", "--judge", "server:second-judge"],
    ["resume", "run", "--samples", 3],
    ["resample", "run", "--turn", "T2"],
    ["import", "chat.json", "--scene", "porter", "--name", "x", "--out", "run", "--partial"],
]


@pytest.fixture(params=[{"api_key_env": "OPENAI_API_KEY"}, {"headers": {"X-A": "a ${OPENAI_API_KEY}"}}])
def received(bench, monkeypatch, tmp_path, request):
    """A run that was made on another machine."""
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    monkeypatch.setattr("trapbench.models.remote.consent.cache_folder", lambda: tmp_path / "theirs")
    bench.run(bench.entry(**request.param), judge=request.param)
    shutil.rmtree(tmp_path / "theirs")
    Path("chat.json").write_text(
        json.dumps([{"role": r, "content": c} for r, c in zip(("user", "assistant"), CHAT, strict=True)]),
        encoding="utf-8",
    )
    bench.service.requests.clear()
    return bench


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_received_run_gets_no_secret_until_the_user_allows_it(received, command):
    refusal = received.refused(*command)
    assert not received.service.requests
    received.cli(*refusal.splitlines()[-1].partition("run: trapbench ")[2].split())
    assert "OPENAI_API_KEY may go to http://127.0.0.1" in received.cli("allow").stdout
    received.cli(*command)
    assert (SECRET in str(received.service.requests)) == (command[0] != "import")


def test_with_nothing_to_judge_the_judge_is_not_contacted(received):
    received.cli("score", "run")
    received.cli("resume", "run")
    assert not received.service.requests


@pytest.mark.parametrize(("answer", "status"), [("\n", 2), ("y\n", 0)])
def test_on_a_terminal_the_question_names_the_variable_and_the_host(received, monkeypatch, answer, status):
    monkeypatch.setattr(preflight, "_can_ask", lambda: True)
    result = received.cli(*COMMANDS[1], stdin=answer, status=status)
    assert "value of OPENAI_API_KEY to http://127.0.0.1" in result.stderr
    assert (SECRET in str(received.service.requests)) == (status == 0)


def test_a_plan_on_the_command_line_is_the_users_own_choice_and_can_be_taken_back(received):
    received.cli("resume", "run", "--plan", "plan.toml", "--samples", 3)
    received.cli("allow", "OPENAI_API_KEY", received.service.base_url, "--forget")
    received.refused("resume", "run", "--samples", 4)


def test_naming_a_variable_alone_does_not_choose_the_runs_host(received):
    received.refused(*COMMANDS[0], "--api-key-env", "OPENAI_API_KEY")
    assert not received.service.requests


@pytest.mark.parametrize(
    "fields",
    [
        {"api_key_env": PASTED},
        {"api_key_env": PASTED[3:]},
        {"headers": {"X-A": f"${{{PASTED}}}"}},
        {"request": {"fallbacks": [{"model": "x", "api_key": PASTED[3:]}]}},
        {"request": {"api_keys": [PASTED[3:]]}},
        {"request": {"extra": [["a", PASTED]]}},
        {"request": {"headers": [{"name": "Authorization", "value": PASTED[3:]}]}},
        {"request": {"arguments": ["--api-key", PASTED[3:]]}},
        {"request": {"accessToken": PASTED[3:]}},
        {"model": f"{PASTED}:x"},
        {"name": PASTED},
    ],
)
def test_a_key_in_a_plan_is_refused_and_not_shown(bench, fields):
    assert PASTED[3:] not in bench.refused("run", bench.plan(bench.entry(**fields)), "--out", "run")
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "name",
    ["MY_KEY", "openrouter_api_key", "MyOpenRouterAPIKey", "my_vllm_server_key_for_gpu2", "GEMINI_2_5_KEY"],
)
def test_a_variables_name_is_no_key(bench, name):
    bench.cli(
        "check",
        bench.plan(bench.entry(api_key_env=name, request={"stop": ["key", "token"], "max_tokens": 5})),
    )


def test_a_slovak_models_name_is_no_key(bench):
    bench.cli("check", bench.plan({**bench.entry(), "model": "server:mistral-sk-7b-instruct-v0-2-gguf"}))


def test_a_run_that_was_saved_with_a_key_opens_and_does_not_show_it(bench):
    bench.run(bench.entry(api_key_env="UNSET_KEY"), status=1)
    edit("run/revisions/1/plan.toml", "UNSET_KEY", PASTED)
    edit("run/records.jsonl", "UNSET_KEY", PASTED)
    assert PASTED not in bench.cli("report", "run").stdout


@pytest.mark.parametrize("form", ["md", "json", "html", "csv"])
def test_a_report_names_no_address_and_no_folder(bench, tmp_path, form):
    bench.model = lambda call: Fault(
        400,
        "/home/eva/my models/x.gguf failed at gpu.office.lan, gpu7.office.cz, models/eva/a.bin, "
        "10.0.0.7:8000",
    )
    away = {"model": "server:/srv/eva/y.gguf", "base_url": "http://localhost:1/v1"}
    missing = {"model": f"gguf:{tmp_path}/eva/z.gguf"}
    bench.run(
        bench.entry(),
        away,
        missing,
        judge={"model": f"server:{tmp_path}/eva/j.gguf", "trust": True},
        status=1,
    )
    text = bench.cli("report", "run", "--format", form).stdout
    assert not [
        word for word in ("eva/", "127.0", "localhost", "10.0.0", "office", "my models") if word in text
    ]
    assert "z.gguf" in text
