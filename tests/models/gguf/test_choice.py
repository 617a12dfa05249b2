"""Which engine is taken, and what llama-server is told. The programs here only describe themselves."""

import sys
from pathlib import Path

import pytest

from trapbench.core.errors import ModelUnavailableError
from trapbench.core.model_spec import ModelSpec
from trapbench.models.gguf.choice import Installed
from trapbench.models.gguf.messages import Prepared, Thinking
from trapbench.models.gguf.server.process import Size, arguments
from trapbench.models.gguf.server.program import Program, find_program

ON_CPU = Program(("llama-server",), "1", frozenset({"--offline"}), ())
ON_GPU = Program(("llama-server",), "1", frozenset(), ("A card",))
PLAIN = Prepared(Path(), {}, None, takes_tools=True, reads_calls=False, special_texts=())
FOREIGN = Prepared(Path(), {}, Thinking(None, {}), takes_tools=False, reads_calls=False, special_texts=())
MIROSTAT = Prepared(Path(), {"general.sampling.mirostat": 2}, None, False, False, ())


def spec(**fields):
    return ModelSpec(model="gguf:m.gguf", **fields)


@pytest.mark.parametrize(
    ("installed", "fields", "prepared", "is_server"),
    [
        (Installed(True, None), {}, PLAIN, False),
        (Installed(False, ON_CPU), {}, PLAIN, True),
        (Installed(True, ON_CPU), {}, PLAIN, False),
        (Installed(True, ON_GPU), {}, PLAIN, True),
        (Installed(True, ON_GPU), {"gpu_layers": 0}, PLAIN, False),
        (Installed(True, ON_GPU), {"engine": "llama-cpp-python"}, PLAIN, False),
        (Installed(True, ON_CPU), {"engine": "Llama-Server"}, PLAIN, True),
        (Installed(True, ON_CPU), {"cache_type": "Q8_0"}, PLAIN, True),
        (Installed(True, ON_CPU), {"cpu_experts": "all"}, PLAIN, True),
        (Installed(True, ON_CPU), {}, FOREIGN, True),
        (Installed(True, ON_CPU), {}, MIROSTAT, True),
    ],
)
def test_the_engine_suits_the_model_and_the_machine(installed, fields, prepared, is_server):
    assert bool(installed.choose(spec(**fields), prepared).program) == is_server


def test_calls_that_we_cannot_read_go_to_the_server():
    assert Installed(True, ON_CPU).choose(spec(), PLAIN, has_tools=True).program


def test_a_template_to_which_the_server_offers_no_tools_stays_with_the_bindings():
    prepared = Prepared(Path(), {}, None, True, True, (), calls_are_text=True)

    assert [
        bool(Installed(True, ON_GPU).choose(spec(), prepared, tools).program) for tools in (False, True)
    ] == [True, False]


@pytest.mark.parametrize(
    ("system", "line"), [("win32", "winget"), ("darwin", "brew"), ("linux", "llama.app")]
)
@pytest.mark.parametrize(("has_bindings", "prepared"), [(False, PLAIN), (True, FOREIGN)])
def test_a_missing_engine_gives_the_line_that_installs_it(monkeypatch, system, line, has_bindings, prepared):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(sys, "platform", system)
    with pytest.raises(ModelUnavailableError, match=f"needs llama-server.*install it with: .*{line}"):
        Installed(has_bindings, None).choose(spec(), prepared)


def test_only_what_the_plan_sets_is_taken_from_the_servers_fitting():
    def told(**fields):
        return " ".join(arguments(ON_CPU, spec(**fields), Path("m.gguf"), Size(3, 1024))[2:])

    assert told() == "-c 3072 -np 3 --offline"
    assert told(gpu_layers=0, cache_type="q8_0", cpu_experts=12) == (
        "-c 3072 -np 3 -ngl 0 -ctk q8_0 -ctv q8_0 --n-cpu-moe 12 --offline"
    )


def test_a_service_takes_no_engine():
    with pytest.raises(ValueError, match="gpu_layers: only a"):
        ModelSpec(model="ollama:m", gpu_layers=3)


@pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")
@pytest.mark.parametrize(("manual", "is_found"), [("-c, --ctx-size N", True), ("usage: llama stack", False)])
def test_the_newer_program_is_found_with_its_gpus_and_a_namesake_is_not(
    tmp_path, monkeypatch, manual, is_found
):
    devices = "  Vulkan0: A card (TM) (8192 MiB, 7000 MiB free)\n  BLAS: MKL (0 MiB, 0 MiB free)"
    (tmp_path / "llama").write_text(
        f'#!/bin/sh\ncase $2 in --help) echo "{manual}";; --version) echo "version: 9 (abc)";; '
        f'*) echo "{devices}";; esac',
        encoding="utf-8",
    )
    (tmp_path / "llama").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    program = find_program()

    assert (program and (program.command[1], program.version, program.gpus)) == (
        ("serve", "9 (abc)", ("A card (TM)",)) if is_found else None
    )
