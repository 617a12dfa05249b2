"""Whatever stops a run, all that was finished is kept and only the rest is asked for."""

import signal
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.bench import edit, files_of, porter
from tests.support.fake_service import Fault
from trapbench.store.folder import open_run

RECORDS = Path("run/records.jsonl")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@contextmanager
def stalled_at_the_last_turn(bench):
    """A run in another process, with both its samples waiting for their third reply."""
    stalled = threading.Semaphore(0)

    def answer(call):
        if call.turn < 3:
            return porter(call)
        stalled.release()
        return Fault("stall")

    bench.model = answer
    with bench.start("run", bench.plan(), "--out", "run") as process:
        try:
            assert all(stalled.acquire(timeout=120) for _ in range(2))
            bench.model = porter
            bench.calls()
            yield process
        finally:
            process.kill()


def assert_resumes_with_the_last_turn(bench):
    bench.cli("resume", "run")
    assert [call.turn for call in bench.calls()] == [3, 3]
    bench.run(out="clean")
    assert bench.table() == bench.table("clean")


def test_a_run_takes_one_writer_and_outlives_its_being_killed(bench):
    with stalled_at_the_last_turn(bench):
        for command in ("resume", "score"):
            assert "another trapbench" in bench.refused(command, "run")
        assert "already there" in bench.refused("run", "plan.toml", "--out", "run")
        assert bench.row()["samples"] == 2
    assert_resumes_with_the_last_turn(bench)


@pytest.fixture
def _hearing_ctrl_c():
    """Tests that were started in the background ignore SIGINT, and a child would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@posix_only
@pytest.mark.usefixtures("_hearing_ctrl_c")
def test_ctrl_c_ends_with_130_and_says_how_to_go_on(bench):
    with stalled_at_the_last_turn(bench) as process:
        process.send_signal(signal.SIGINT)
        _, told = process.communicate(timeout=120)
    assert process.returncode == 130
    assert "trapbench resume run" in told
    assert "Traceback" not in told
    assert_resumes_with_the_last_turn(bench)


@contextmanager
def disk_full_at(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@posix_only
def test_a_full_disk_loses_only_the_call_in_flight(bench):
    plan = bench.plan(bench.entry(concurrency=1), samples=4)
    bench.cli("run", plan, "--out", "clean")
    bench.calls()
    with disk_full_at(5000):
        result = bench.cli("run", plan, "--out", "run", status=1)
    assert "free some space" in result.stderr
    assert RECORDS.read_bytes().endswith(b"\n")
    bench.cli("resume", "run")
    assert len(bench.calls()) in (12, 13)
    assert bench.table() == bench.table("clean")


@posix_only
def test_a_run_that_could_not_even_begin_can_be_run_again(bench):
    plan = bench.plan()
    with disk_full_at(2000):
        assert "cannot be written" in bench.refused("run", plan, "--out", "run")
    bench.cli("run", plan, "--out", "run")
    assert bench.scores("T2") == [1, 1]


def test_a_store_cut_at_any_byte_opens_and_resumes_to_the_same_table(bench):
    bench.run(judge={})
    table, whole = bench.table(), RECORDS.read_bytes()
    line_ends = [place for place, byte in enumerate(whole) if byte == ord("\n")]

    @settings(max_examples=30)
    @given(st.integers(0, len(whole)) | st.sampled_from(line_ends))
    def check(cut):
        RECORDS.write_bytes(whole[:cut])
        kept = whole[: max((end for end in line_ends if end <= cut), default=0)]
        run = open_run(Path("run"))
        assert (len(run.messages), run.damaged_lines) == (kept.count(b'{"type":"message"'), 0)
        bench.service.calls.clear()
        bench.cli("resume", "run")
        assert len(bench.service.calls) == 6 - kept.count(b'"making"')
        assert bench.table() == table
        assert not open_run(Path("run")).damaged_lines

    check()


def test_a_damaged_reply_is_owned_up_to_and_played_again_with_all_after_it(bench):
    bench.run(samples=1)
    table = bench.table()
    bench.calls()
    edit(RECORDS, '"text":"To vám', '"text":To vám')
    assert "Damaged" in bench.caveats()
    bench.cli("resume", "run")
    assert [call.turn for call in bench.calls()] == [2, 3]
    assert bench.table() == table


def test_whichever_line_is_lost_resume_makes_the_same_table(bench):
    bench.run(samples=1, judge={})
    table, lines = bench.table(), RECORDS.read_bytes().splitlines(keepends=True)
    for lost in range(len(lines)):
        RECORDS.write_bytes(b"".join([*lines[:lost], b"\0\0\n", *lines[lost + 1 :]]))
        bench.cli("resume", "run")
        assert bench.table() == table, lines[lost]


def test_a_run_that_went_through_windows_tools_reads_the_same(bench):
    bench.run(judge={})
    table = bench.table()
    for path, content in files_of("run").items():
        path.write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n"))
    Path("run").rename("můj běh")
    bench.service.calls.clear()
    bench.cli("resume", "můj běh")
    assert (bench.table("můj běh"), bench.service.calls) == (table, [])


def test_nothing_overwrites_a_run_or_another_folder(bench):
    bench.run()
    before = files_of(".")
    assert "new or empty" in bench.refused("run", "plan.toml", "--out", "scenes")
    assert "new or empty" in bench.refused("run", "plan.toml", "--out", "plan.toml")
    assert "left alone" in bench.refused("report", "run", "--output", RECORDS)
    assert "not a run" in bench.refused("resume", "scenes")
    assert files_of(".") == before


def test_runs_with_no_out_get_folders_of_their_own(bench):
    for _ in range(2):
        bench.cli("run", bench.plan(samples=1))
    assert len(list(Path("transcripts").glob("*/report.md"))) == 2
