"""What start.py asks of pip for the bindings. Pip itself is stood in for."""

import importlib.util
from pathlib import Path

import pytest


@pytest.fixture
def start(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("start", Path(__file__).parents[1] / "start.py")
    start = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(start)
    start.ENVIRONMENT, start.LOG = tmp_path, tmp_path / "install.log"
    start.LOG.touch()
    start.offered, start.loading, start.tried = set(), {"cpu", "source"}, []

    def pip_install(*arguments, **variables):
        if "--force-reinstall" not in arguments:
            return True
        start.tried.append("source" if variables else arguments[1].rpartition("/")[2])
        return start.tried[-1] in start.offered

    start.pip_install = pip_install
    start.output_of = lambda *_command: ""
    start.loaded_version = lambda: "any" if set(start.tried[-1:]) & start.loading else ""
    start.real_wheel_kinds, start.wheel_kinds = start.wheel_kinds, lambda: ["vulkan", "cpu"]
    start.find_compiler = lambda: "c++"
    monkeypatch.delenv("CMAKE_ARGS", raising=False)
    monkeypatch.setenv("TRAPBENCH_WHEELS", "http://127.0.0.1:1")
    return start


@pytest.mark.parametrize(
    ("offered", "tried"),
    [({"vulkan", "cpu", "source"}, ["vulkan", "cpu"]), ({"source"}, ["vulkan", "cpu", "source"])],
)
def test_the_first_wheel_that_loads_is_taken_and_otherwise_the_source_is_built(start, offered, tried):
    start.offered = offered

    assert [start.install_bindings(again=False) for _ in range(2)] == [True, True]
    assert start.tried == tried


def test_changed_options_rebuild_and_leaving_them_out_keeps_the_build(start, monkeypatch):
    start.offered = {"cpu", "source"}
    start.install_bindings(again=False)
    for options in ("-DGGML_CUDA=on", "-DGGML_CUDA=on", "-DGGML_VULKAN=on"):
        monkeypatch.setenv("CMAKE_ARGS", options)
        start.install_bindings(again=False)
    monkeypatch.delenv("CMAKE_ARGS")
    start.install_bindings(again=False)

    assert start.tried == ["vulkan", "cpu", "source", "source"]


def test_a_missing_compiler_is_told_once_and_stops_nothing(start, capsys):
    start.offered, start.find_compiler = {"source"}, lambda: None

    assert [start.install_bindings(again=False) for _ in range(2)] == [False, False]
    assert capsys.readouterr().err.count("no C++ compiler") == 1
    start.find_compiler = lambda: "c++"
    assert start.install_bindings(again=False)


@pytest.mark.parametrize(
    ("release", "first"), [("12.8", "cu125"), ("13.1", "cu130"), ("11.4", "cpu"), ("", "cpu")]
)
def test_a_cuda_wheel_is_tried_only_for_a_toolkit_that_can_load_it(start, monkeypatch, release, first):
    monkeypatch.setattr(start.sys, "platform", "linux")
    monkeypatch.setattr(start.ctypes.util, "find_library", lambda _name: None)
    start.output_of = lambda *_command: f"Cuda compilation tools, release {release}"

    assert start.real_wheel_kinds()[0] == first
