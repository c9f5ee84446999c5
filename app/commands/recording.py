"""Commands for operators."""

from typing import Annotated

import typer

from gazerig.app.commands.terminal import GEOMETRY_EXAMPLE, StudyFolder, parse_geometry

commands = typer.Typer()


@commands.command()
def run(
    folder: StudyFolder,
    participant: Annotated[str, typer.Option(help="An ID that is not in use.")],
    tracker: Annotated[str | None, typer.Option(help="mock, replay:FILE, eyex, tobii or eyelink.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with this participant's session.")] = False,
    repeat: Annotated[bool, typer.Option("--repeat", help="With --resume: show interrupted trials again.")] = False,
    unattended: Annotated[
        bool, typer.Option("--unattended", help="Accept a passing calibration; wait for no key.")
    ] = False,
    geometry: Annotated[
        str | None, typer.Option(help=f"A replay's screen: pixels, mm and distance in mm, like {GEOMETRY_EXAMPLE}.")
    ] = None,
) -> None:
    """Record one participant."""
    from gazerig.app.presenter import RunRequest, present
    from gazerig.calibration.operators import KeyboardOperator, Unattended
    from gazerig.experiments.store.reader import Session
    from gazerig.experiments.study import open_study
    from gazerig.experiments.summary import summarise

    request = RunRequest(folder, participant, tracker, parse_geometry(geometry) if geometry else None, resume, repeat)
    ending = present(request, Unattended() if unattended else KeyboardOperator())
    typer.echo(summarise(Session(ending.folder), open_study(folder).settings))
    if not ending.finished:
        typer.echo(f"Stopped early: {ending.reason}. What was recorded is in {ending.folder}.", err=True)
        raise typer.Exit(1)


@commands.command()
def simulate(
    folder: StudyFolder,
    participants: Annotated[int, typer.Option(min=1, max=10_000, help="How many to add.")],
    seed: int = 0,
    profile: Annotated[str, typer.Option(help="The simulated tracker: eyex, eyelink or ideal.")] = "eyex",
) -> None:
    """Add simulated participants, without a window and without waiting."""
    from gazerig.app import simulation
    from gazerig.experiments.store.reader import Session
    from gazerig.experiments.study import open_study
    from gazerig.experiments.summary import summarise

    study = open_study(folder)
    for ending in simulation.simulate(study, participants, seed=seed, profile=profile):
        typer.echo(summarise(Session(ending.folder), study.settings))
        if not ending.finished:
            typer.echo(f"  Stopped early: {ending.reason}.")
