"""Publishing the report."""

from pathlib import Path

from trapbench.app.session import Session
from trapbench.app.widgets.form import Choice, Entry, FormDialog, Switch
from trapbench.app.widgets.screen import BaseScreen
from trapbench.core.errors import InputError
from trapbench.core.preferences import report_locale
from trapbench.core.wording import marked, say
from trapbench.files.reading import expand_home
from trapbench.files.writing import unused_path, write_text
from trapbench.report.export import render
from trapbench.store.folder import refuse_run_files

FORMATS = (
    (marked("Markdown, for GitHub or a blog"), "md"),
    (marked("HTML, one file with the transcripts"), "html"),
    (marked("CSV, for Excel"), "csv"),
    (marked("SVG, the curve"), "svg"),
    (marked("JSON, for scripts"), "json"),
)


def export_dialog(screen: BaseScreen[None], session: Session) -> FormDialog:
    in_own_folder = len(session.runs) == 1 and not session.is_example
    usual = (session.run.folder if in_own_folder else Path()) / "table"

    def write(answers: FormDialog) -> None:
        form, path = answers.text("format"), expand_home(answers.text("file"))
        if not path.name or path.is_dir():
            raise InputError(say("Name the file to write."))
        stem = path.stem if path.suffix[1:].lower() in (ending for _, ending in FORMATS) else path.name
        path = unused_path(path.with_name(f"{stem}.{form}"))
        refuse_run_files(path)
        write_text(
            path, render(session.results, form, answers.text("locale"), appendix=answers.is_on("appendix"))
        )
        screen.tell(say("Written to {path}", path=path.absolute()))

    languages = ((say("English"), "en"), (say("Czech, with decimal commas"), "cs"))
    fields = (
        Entry("file", say("File"), str(usual)),
        Choice("format", say("Format"), [(say.later(shown), form) for shown, form in FORMATS]),
        Choice("locale", say("Language"), sorted(languages, key=lambda option: option[1] != report_locale())),
        Switch("appendix", say("Add the scene, the key and the hardest traps' replies")),
    )
    return FormDialog(
        say("Export"),
        say("The format's ending is added to the name, and a number if that is taken."),
        fields,
        say("Export"),
        write,
    )
