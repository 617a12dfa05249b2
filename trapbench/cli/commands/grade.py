from pathlib import Path
from typing import Any

import click

from trapbench.cli.common import PATH, run_code_option
from trapbench.cli.judge_choice import chosen_judges, judge_options
from trapbench.core.errors import DONE, UNFINISHED, InputError


@click.command("grade")
@click.argument("replies", metavar="REPLIES.jsonl", type=PATH)
@click.option("--scene", required=True, metavar="ID", help="A built-in id, or a scene file.")
@click.option("--key", type=PATH, metavar="FILE", help="A key in place of the scene's own.")
@click.option("--stock-phrase", "stock", metavar="PATTERN", multiple=True, help="One more to look for.")
@judge_options
@run_code_option
@click.option(
    "--format", "form", type=click.Choice(["table", "jsonl"], case_sensitive=False), default="table"
)
@click.pass_context
def command(
    ctx: click.Context,
    /,
    replies: Path,
    scene: str,
    key: Path | None,
    stock: tuple[str, ...],
    run_code: bool,
    form: str,
    **judge: Any,
) -> None:
    """Score loose replies, and compare the scores with their labels.

    Each row has "trap" and "reply", and may have "id" and "label".
    """
    import asyncio

    from trapbench.cli.common import tell
    from trapbench.cli.output import show_blocks
    from trapbench.core.rules import Rule
    from trapbench.files.reading import json_rows, read_input
    from trapbench.files.scenes import find_scene, read_keyed_scene
    from trapbench.files.validation import validate
    from trapbench.report.data.json_report import graded_row, json_text
    from trapbench.report.sections.grades import agreement_blocks
    from trapbench.runs.grade import grade
    from trapbench.scoring.grading import loose_reply

    keyed = read_keyed_scene(find_scene(scene, Path.cwd()), key)
    if not keyed.scene.turns:
        raise InputError(f'"{scene}" is scored on whole conversations, so it has no loose replies to grade.')
    written = json_rows(read_input(replies), str(replies))
    rows = [loose_reply(keyed, row, place, number) for number, (place, row) in enumerate(written, 1)]
    if not rows:
        raise InputError(f'{replies}: it holds no rows; write one a line, with "trap" and "reply"')
    phrases = (
        validate(Rule, {"name": "-", "means": "fail", "find": stock}, "--stock-phrase").find if stock else ()
    )
    graded, finished = asyncio.run(
        grade(keyed, rows, chosen_judges(judge), tell, run_code=run_code, stock_phrases=phrases)
    )
    if form == "jsonl":
        for item in graded:
            click.echo(json_text(graded_row(item)))
    else:
        show_blocks(agreement_blocks(keyed, graded))
    ctx.exit(DONE if finished else UNFINISHED)
