"""The `trapbench` command, and what its exit status means."""

from importlib import import_module
from typing import Any

import click

from trapbench import __version__
from trapbench.cli.common import on_terminal, tell
from trapbench.core.errors import BAD_INPUT, EXPECTED, INTERRUPTED, UNFINISHED, InputError, explain

MODULES = (
    *("demo", "run", "resume", "report", "compare", "tidy", "open", "score", "resample", "import_"),
    *(
        "grade",
        "language",
        "init",
        "new",
        "kinds",
        "check",
        "doctor",
        "allow",
        "forget",
        "models",
        "download",
        "completion",
    ),
)


class Trapbench(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            tell("Interrupted.")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly when the reader has gone
        except EXPECTED as error:
            tell(explain(error))
            ctx.exit(BAD_INPUT if isinstance(error, InputError | OSError) else UNFINISHED)


@click.group(
    cls=Trapbench,
    commands=[import_module(f"trapbench.cli.commands.{module}").command for module in MODULES],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done; 1 some work failed and can be resumed; 2 bad input; 130 interrupted.",
)
@click.version_option(__version__, prog_name="trapbench", message="%(prog)s %(version)s")
@click.option(
    "--locale",
    type=click.Choice(["en", "cs"], case_sensitive=False),
    help="The language of the app, of reports and of a judge's reasons. It is remembered.",
)
@click.pass_context
def trapbench(ctx: click.Context, locale: str | None) -> None:
    """Play a Czech scene with traps against language models, and get scores that can be trusted.

    With no command, the app opens.
    """
    if locale:
        from trapbench.core.preferences import choose_locale

        choose_locale(locale)
    if ctx.invoked_subcommand:
        return
    if not on_terminal():
        click.echo(ctx.get_help())
        return
    from trapbench.app.app import TrapbenchApp

    ctx.exit(TrapbenchApp().run_to_status())
