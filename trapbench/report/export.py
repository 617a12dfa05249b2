"""A report in the format that is asked for."""

from pathlib import Path

from trapbench.analysis.results import Results
from trapbench.core.wording import Words
from trapbench.files.writing import write_text
from trapbench.report.data.csv_report import csv_report
from trapbench.report.data.json_report import json_report
from trapbench.report.formats.html import html
from trapbench.report.formats.markdown import markdown
from trapbench.report.formats.svg import svg
from trapbench.report.outlines import full_report


def render(results: Results, form: str = "md", locale: str = "en", *, appendix: bool = False) -> str:
    say = Words(locale)
    match form:
        case "json":
            return json_report(results, say)
        case "csv":
            return csv_report(results, say)
        case "svg":
            return svg(results.groups, say)
        case "html":
            return html(results, full_report(results, say, appendix=appendix), say)
    return markdown(full_report(results, say, appendix=appendix))


def save_report(results: Results) -> Path:
    """Bring the Markdown report in a run's own folder up to date."""
    path = results.runs[0].folder / "report.md"
    write_text(path, render(results))
    return path
