"""Commands for experimenters."""

from pathlib import Path
from typing import Annotated

import typer

from gazerig.app.commands.terminal import StudyFolder

commands = typer.Typer()


@commands.command()
def new(
    folder: StudyFolder,
    images: Annotated[Path, typer.Option(help="The folder of images; they are copied.")],
    preset: Annotated[str, typer.Option(help="free-viewing or object-naming.")] = "free-viewing",
    objects: Annotated[Path | None, typer.Option(help="Object outlines: a file or a folder.")] = None,
) -> None:
    """Make a study from a preset and a folder of images."""
    from gazerig.experiments.creation import create_study

    study = create_study(folder, preset, images, objects)
    typer.echo(f"Made {folder} with {len(study.images)} images. Its settings are in {folder / 'study.toml'}.")
