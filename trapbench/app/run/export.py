"""Publishing the report, the curve or an article."""

from pathlib import Path
from typing import NamedTuple

from trapbench.app.session import Session
from trapbench.app.widgets.form import Choice, Entry, FormDialog, Switch
from trapbench.app.widgets.screen import BaseScreen
from trapbench.core.errors import InputError
from trapbench.core.phrase import marked
from trapbench.core.preferences import remember, report_locale
from trapbench.core.wording import say
from trapbench.files.exports import write_export
from trapbench.files.reading import expand_home
from trapbench.files.writing import unused_path
from trapbench.report.blog import blog_files, quotable_traps
from trapbench.report.export import file_content
from trapbench.report.names import trap_title
from trapbench.report.sections.quotes import default_traps
from trapbench.store.folder import refuse_run_files

FORMATS = (
    (marked("Markdown, the whole report"), "md"),
    (marked("A short article for a blog, as a folder"), "blog"),
    (marked("HTML, one file with the transcripts"), "html"),
    (marked("CSV, for Excel"), "csv"),
    (marked("PNG, the curve"), "png"),
    (marked("SVG, the curve"), "svg"),
    (marked("JSON, for scripts"), "json"),
)


class _Article(NamedTuple):
    folder: Path
    locale: str


def export(screen: BaseScreen[None], session: Session) -> None:
    in_own_folder = len(session.runs) == 1 and not session.is_example
    usual = (session.run.folder if in_own_folder else Path()) / "table"
    articles: list[_Article] = []

    def write(answers: FormDialog) -> None:
        form, path, locale = answers.text("format"), expand_home(answers.text("file")), answers.text("locale")
        if not path.name or (path.is_dir() and form != "blog" and path != usual):
            raise InputError(say("Name the file to write."))
        stem = path.stem if path.suffix[1:].lower() in (ending for _, ending in FORMATS) else path.name
        path = unused_path(path.with_name(stem if form == "blog" else f"{stem}.{form}"))
        refuse_run_files(path)
        remember("report-locale", locale)
        if form == "blog":
            articles.append(_Article(path, locale))
            return
        write_export({path: file_content(session.results, form, locale, appendix=answers.is_on("appendix"))})
        screen.tell(say("Written to {path}", path=path.absolute()))

    def go_on(_accepted: bool | None) -> None:
        for article in articles:
            screen.app.push_screen(_quotes_dialog(screen, session, article))

    languages = ((say("English"), "en"), (say("Czech, with decimal commas"), "cs"))
    fields = (
        Entry("file", say("File"), str(usual)),
        Choice("format", say("Format"), [(say.later(shown), form) for shown, form in FORMATS]),
        Choice("locale", say("Language"), sorted(languages, key=lambda option: option[1] != report_locale())),
        Switch("appendix", say("Add the scene, the key and the hardest traps' replies")),
    )
    text = say("The format's ending is added to the name, and a number if that is taken.")
    screen.app.push_screen(FormDialog(say("Export"), text, fields, say("Export"), write), go_on)


def _quotes_dialog(screen: BaseScreen[None], session: Session, article: _Article) -> FormDialog:
    traps = quotable_traps(session.results)
    usual = {trap for group in session.results.groups for trap in default_traps(group)}

    def write(answers: FormDialog) -> None:
        files = blog_files(session.results, article.locale, list(filter(answers.is_on, traps)))
        write_export({article.folder / name: content for name, content in files.items()})
        screen.tell(say("Written to {path}", path=article.folder.absolute()))

    text = say(
        "For each ticked trap, the article quotes a reply that held and one that failed. Replies that you "
        "have starred with * come first."
    )
    fields = [Switch(trap, trap_title(item, say), trap in usual) for trap, item in traps.items()]
    return FormDialog(say("Traps to quote"), text, fields, say("Export"), write)
