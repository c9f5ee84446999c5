"""Commands for setting up and checking the rig."""

import typer

commands = typer.Typer()
