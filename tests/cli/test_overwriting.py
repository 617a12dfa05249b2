"""Nothing of the user's is overwritten."""

from pathlib import Path

import pytest

from tests.support.bench import edit, files_of


def test_an_edited_report_is_left_alone_and_the_new_one_is_kept_up_to_date(bench):
    bench.run(samples=1)
    bench.cli("resume", "run", "--samples", 2)
    Path("run/report.md").write_text("mine", encoding="utf-8")
    for samples in (3, 4):
        assert "report-2.md" in bench.cli("resume", "run", "--samples", samples).stderr
    assert {path.name: path.read_text(encoding="utf-8") for path in Path("run").glob("*.md")} == {
        "report.md": "mine",
        "report-2.md": bench.cli("report", "run").stdout,
    }


def test_an_export_under_the_reports_name_is_left_alone(bench):
    bench.run(samples=1)
    bench.cli("report", "run", "--locale", "cs", "--output", "run/report.md")
    bench.cli("resume", "run", "--samples", 2)
    assert "Zjištění" in Path("run/report.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "status"), [("report.md", 0), ("records.jsonl", 2), ("run.lock", 2), ("judge-calls.jsonl", 2)]
)
def test_nothing_is_written_through_a_link_in_a_run(bench, name, status):
    bench.run(samples=1)
    Path("notes").write_text("mine", encoding="utf-8")
    Path("run", name).unlink(missing_ok=True)
    Path("run", name).symlink_to("../notes")
    bench.cli("score", "run", status=status)
    assert Path("notes").read_text(encoding="utf-8") == "mine"


def test_an_export_replaces_only_an_unedited_export(bench):
    bench.run(samples=1)
    before = files_of(".")
    for arguments in (["plan.toml"], ["plan.toml", "--format", "md"], ["x.jpg"], ["x.png", "--format", "md"]):
        bench.refused("report", "run", "--output", *arguments)
    assert files_of(".") == before
    bench.cli("report", "run", "--output", "table.md")
    bench.cli("report", "run", "--output", "table.md", "--locale", "cs")
    edit("table.md", "Zjištění", "Moje zjištění")
    assert "--force" in bench.refused("report", "run", "--output", "table.md")
    bench.cli("report", "run", "--output", "table.md", "--force")
