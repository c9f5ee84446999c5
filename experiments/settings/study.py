"""The whole of study.toml."""

from typing import Annotated

from pydantic import Field, field_validator

from gazerig.calibration.settings import CalibrationSettings
from gazerig.experiments.settings.analysis import AnalysisSettings
from gazerig.experiments.settings.detection import DetectionSettings, QualitySettings
from gazerig.experiments.settings.phases import BlankPhase, ImagePhase, Phase
from gazerig.stimuli.images import GREY
from gazerig.stimuli.settings import Section

Level = Annotated[int, Field(ge=0, le=255)]


class DisplaySettings(Section):
    background: tuple[Level, Level, Level] = GREY
    """Red, green and blue, each 0 to 255."""
    enlarge: bool = False
    """Whether small images grow to fill the screen. Images larger than the screen always shrink."""


class StudySettings(Section):
    title: str = "Study"
    seed: int = Field(default=1, ge=0)
    """Every random order follows from this number."""
    instructions: tuple[str, ...] = ("You will see a series of pictures.\nLook at each in whatever way you like.",)
    """One text for each screen shown before the calibration."""
    display: DisplaySettings = DisplaySettings()
    phase: tuple[Phase, ...] = (ImagePhase(), BlankPhase())
    """Each trial runs through these phases in order."""
    calibration: CalibrationSettings = CalibrationSettings()
    detection: DetectionSettings = DetectionSettings()
    quality: QualitySettings = QualitySettings()
    analysis: AnalysisSettings = AnalysisSettings()

    @field_validator("phase")
    @classmethod
    def _one_image(cls, phases: tuple[Phase, ...]) -> tuple[Phase, ...]:
        if sum(phase.kind == "image" for phase in phases) != 1:
            raise ValueError('A trial needs exactly one phase with kind = "image"')
        return phases

    @property
    def starts_on_cross(self) -> bool:
        """Whether the participant is told where to look as the image appears."""
        kinds = [phase.kind for phase in self.phase]
        return "cross" in kinds[: kinds.index("image")]
