import re
from pathlib import Path

import click

from trapbench.cli.common import PATH, show, tell
from trapbench.core.errors import InputError
from trapbench.core.limits import MAX_REPLY_CHARACTERS
from trapbench.core.text import encodable, one_line


@click.command("language")
@click.argument("file", type=PATH)
@click.option(
    "--format", "form", type=click.Choice(["table", "jsonl"], case_sensitive=False), default="table"
)
@click.option(
    "--lang", default="cs", show_default=True, metavar="CODE", help="The language that it should be in."
)
@click.option("--whole", is_flag=True, help="Read plain text as one passage, not line by line.")
def command(file: Path, form: str, lang: str, whole: bool) -> None:
    """Show where a text's language gives way.

    FILE is plain text, or JSON Lines whose rows have "text"; "-" is standard input.
    """
    import asyncio
    from statistics import fmean

    from trapbench.language.checker import Checker
    from trapbench.language.czech.download import NO_DICTIONARY, fetch_dictionary
    from trapbench.language.languages import SHORT_LIST
    from trapbench.report.data.json_report import json_text

    if not re.fullmatch("[A-Za-z]{2,3}", lang):
        raise InputError('--lang: write a language\'s code, such as "cs" or "en"')
    if lang.lower() not in SHORT_LIST:
        tell(f'--lang: "{lang}" is checked only in part; the known codes are {", ".join(SHORT_LIST)}')
    texts, clean, shares = _texts(file, whole), 0, []
    if lang.lower() == "cs" and not asyncio.run(fetch_dictionary()):
        tell(NO_DICTIONARY)
    checker = Checker(lang.lower())
    for number, text in texts:
        analysis = checker.check(text)
        clean += analysis.ok
        shares += [] if analysis.sound is None else [analysis.sound]
        if form == "jsonl":
            findings = [
                finding.model_dump(exclude_none=True, exclude={"phrase"}) for finding in analysis.findings
            ]
            click.echo(
                json_text(
                    {
                        "ok": analysis.ok,
                        "findings": findings,
                        "row": number,
                        "sound": analysis.sound,
                        "grammar_checked": analysis.has_grammar,
                    }
                )
            )
            continue
        for finding in analysis.findings:
            words = one_line(text[finding.start : finding.end], 60)
            show(f"{number}:{finding.start + 1}  {finding.kind}  “{words}”  {finding.note}")
    if form != "jsonl":
        if shares:
            show(f"sound {fmean(shares):.3f} (the share of a text's sentences with no finding, on average).")
        show(f"{clean} of {len(texts)} ok (no wrong language, mixed script or leaked token).")


def _texts(file: Path, whole: bool) -> list[tuple[int, str]]:
    """Each text with its row, or with its line in plain text."""
    from trapbench.files.reading import json_rows, read_input

    content = read_input(file)
    if file.suffix.lower() in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', content):
        texts = []
        for number, (place, row) in enumerate(json_rows(content, str(file)), 1):
            if not isinstance(row.get("text"), str):
                raise InputError(f'{place}: each row needs a field "text" with text in quotes')
            texts.append((number, encodable(row["text"])))
    else:
        lines = enumerate([content] if whole else content.split("\n"), 1)
        texts = [(number, line) for number, line in lines if line.strip()]
    if not texts:
        tell(f"{file}: it holds no text")
    for number, text in texts:
        if len(text) > MAX_REPLY_CHARACTERS:
            raise InputError(
                f"{file}: row {number} is over the limit of {MAX_REPLY_CHARACTERS} characters; split it"
            )
    return texts
