"""Commands that take recordings in and out."""

from pathlib import Path
from typing import Annotated

import typer

from gazerig.app.commands.terminal import StudyFolder

commands = typer.Typer()


@commands.command("import")
def import_(
    folder: StudyFolder,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    px_per_degree: Annotated[float | None, typer.Option(help="Image pixels in one degree of visual angle.")] = None,
) -> None:
    """Add recordings that were made elsewhere."""
    from gazerig.analysis.importing.fixation_tables import import_fixation_tables
    from gazerig.experiments.study import open_study

    counts = import_fixation_tables(open_study(folder), files, px_per_degree)
    typer.echo(f"Imported {sum(counts.values())} fixations of {len(counts)} participants.")
