"""The `[detection]` and `[quality]` tables."""

from pydantic import Field

from gazerig.stimuli.settings import Section


class DetectionSettings(Section):
    min_fixation_ms: float = Field(default=50, ge=0)
    """Anything shorter is not a fixation."""


class QualitySettings(Section):
    min_valid_fraction: float = Field(default=0.75, ge=0, le=1)
    """A trial with gaze for less than this share of the image's time is excluded."""
