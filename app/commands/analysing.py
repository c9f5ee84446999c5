"""Commands for analysts."""

from pathlib import Path
from typing import Annotated

import typer

from gazerig.app.commands.terminal import StudyFolder, progress_bar

commands = typer.Typer()


@commands.command()
def analyze(
    folder: StudyFolder,
    models: Annotated[str | None, typer.Option(help="Names with commas between; by default, all that apply.")] = None,
) -> None:
    """Compare saliency models with where people looked, and write the results folder."""
    from gazerig.analysis import pipeline

    with progress_bar() as progress:
        report = pipeline.analyze(folder, [name.strip() for name in models.split(",")] if models else None, progress)
    typer.echo(f"Report: {report}")


@commands.command()
def saliency(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    model: Annotated[str, typer.Option()],
    out: Annotated[Path, typer.Option(help="The folder for the maps.")],
    objects: Annotated[Path | None, typer.Option(help="Object outlines: a file or a folder.")] = None,
) -> None:
    """Write a model's map of each image."""
    import numpy as np
    from PIL import Image

    from gazerig.analysis import load_outlines, saliency_map

    outlines = load_outlines(objects) if objects else {}
    for path in images:
        values = saliency_map(path, model, objects=outlines.get(path.name, ()))
        out.mkdir(parents=True, exist_ok=True)
        with (out / f"{path.stem}.{model}.png").open("xb") as file:
            Image.fromarray(np.rint(values * 255).astype(np.uint8)).save(file, "PNG")
        typer.echo(file.name)
