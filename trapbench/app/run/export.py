"""Publishing the report."""

from pathlib import Path

from trapbench.app.session import Session
from trapbench.app.widgets.form import Choice, Entry, FormDialog, Switch
from trapbench.app.widgets.screen import BaseScreen
from trapbench.core.errors import InputError
from trapbench.files.reading import expand_home
from trapbench.files.writing import unused_path, write_text
from trapbench.report.export import render
from trapbench.store.folder import refuse_run_files

FORMATS = (
    ("Markdown, for GitHub or a blog", "md"),
    ("HTML, one file with the transcripts", "html"),
    ("CSV, for Excel", "csv"),
    ("SVG, the curve", "svg"),
    ("JSON, for scripts", "json"),
)


def export_dialog(screen: BaseScreen[None], session: Session) -> FormDialog:
    in_own_folder = len(session.runs) == 1 and not session.is_example
    usual = (session.run.folder if in_own_folder else Path()) / "table"

    def write(answers: FormDialog) -> None:
        form, path = answers.text("format"), expand_home(answers.text("file"))
        if not path.name or path.is_dir():
            raise InputError("Name the file to write.")
        stem = path.stem if path.suffix[1:].lower() in (ending for _, ending in FORMATS) else path.name
        path = unused_path(path.with_name(f"{stem}.{form}"))
        refuse_run_files(path)
        write_text(
            path, render(session.results, form, answers.text("locale"), appendix=answers.is_on("appendix"))
        )
        screen.tell(f"Written to {path.absolute()}")

    fields = (
        Entry("file", "File", str(usual)),
        Choice("format", "Format", FORMATS),
        Choice("locale", "Language", (("English", "en"), ("Czech, with decimal commas", "cs"))),
        Switch("appendix", "Add the scene, the key and the hardest traps' replies"),
    )
    return FormDialog(
        "Export",
        "The format's ending is added to the name, and a number if that is taken.",
        fields,
        "Export",
        write,
    )
