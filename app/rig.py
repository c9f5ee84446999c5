"""The rig: what belongs to this computer and not to a study."""

import os
from pathlib import Path

from platformdirs import user_config_path
from pydantic import Field, PositiveFloat, PositiveInt

from gazerig.stimuli.errors import UserError
from gazerig.stimuli.screen import Screen, Size
from gazerig.stimuli.settings import Section, load_settings

STAND_IN_SCREEN = Screen((1920, 1080), (487, 274), 700)


class Rig(Section):
    screen_px: tuple[PositiveInt, PositiveInt]
    """The stimulus screen's own resolution."""
    screen_mm: tuple[PositiveFloat, PositiveFloat]
    """The width and height of its picture."""
    distance_mm: PositiveFloat
    """From the eyes to the centre of the screen."""
    screen_index: int = Field(default=0, ge=0)
    """Which monitor shows the stimuli, counted from 0."""
    tracker: str | None = None
    """The tracker used when `gazerig run` names none."""
    microphone: str | None = None
    """Part of the name of the sound input. Left out, it is the system's default."""

    @property
    def screen(self) -> Screen:
        return Screen(self.screen_px, self.screen_mm, self.distance_mm)


def config_folder() -> Path:
    return Path(os.environ.get("GAZERIG_CONFIG") or user_config_path("gazerig", appauthor=False))


def load_rig() -> Rig | None:
    path = config_folder() / "rig.toml"
    return load_settings(Rig, path) if path.exists() else None


def screen_of_window(window_px: Size, rig: Rig | None) -> Screen:
    """The rig's screen, if the window really has its size. A rehearsal without a rig gets a 22-inch one."""
    if rig is None:
        width_mm = STAND_IN_SCREEN.size_mm[0]
        return Screen(window_px, (width_mm, width_mm * window_px[1] / window_px[0]), STAND_IN_SCREEN.distance_mm)
    if window_px != rig.screen_px:
        raise UserError(
            f"The window has {window_px[0]}x{window_px[1]} pixels, but the rig's screen has "
            f"{rig.screen_px[0]}x{rig.screen_px[1]}. Set the display to that resolution at 100% scaling, "
            "or set the rig up again."
        )
    return rig.screen
