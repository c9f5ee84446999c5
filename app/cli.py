"""The command line. Each command loads its libraries when it runs, so that `--help` is quick."""

import sys

import typer

from gazerig.app.commands import analysing, demonstrating, designing, exchanging, recording, rigging

cli = typer.Typer(
    help="Run eye-tracking studies on images, and compare where people looked with saliency models.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (demonstrating, designing, rigging, recording, exchanging, analysing):
    cli.add_typer(group.commands)


def main() -> None:
    try:
        cli(prog_name="gazerig")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {where}{error.strerror or error}. Check the path, its permissions and the free space.")
    except ValueError as error:
        from gazerig.stimuli.errors import UserError

        if not isinstance(error, UserError):
            raise
        sys.exit(f"Error: {error}")
