"""A report in the format that is asked for."""

from trapbench.analysis.results import Results
from trapbench.core.wording import Words
from trapbench.report.data.csv_report import csv_report
from trapbench.report.data.json_report import json_report
from trapbench.report.formats.markdown import markdown
from trapbench.report.formats.web import html, png, svg
from trapbench.report.outlines import APPENDIX, FULL, TRANSCRIPTS, write
from trapbench.report.sections.curve import curve


def file_content(results: Results, form: str, locale: str, *, appendix: bool = False) -> bytes:
    if form == "png":
        return png(curve(results.groups, Words(locale)))
    return render(results, form, locale, appendix=appendix).encode("utf-8", "replace")


def render(results: Results, form: str = "md", locale: str = "en", *, appendix: bool = False) -> str:
    say, outline = Words(locale), FULL + APPENDIX if appendix else FULL
    match form:
        case "json":
            return json_report(results, say)
        case "csv":
            return csv_report(results, say)
        case "svg":
            return svg(curve(results.groups, say))
        case "html":
            return html(write(outline + TRANSCRIPTS, results, say), say)
    return markdown(write(outline, results, say))
