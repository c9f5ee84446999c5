"""The `[calibration]` table of study.toml."""

from pydantic import Field

from gazerig.stimuli.settings import Section


class CalibrationSettings(Section):
    max_mean_error_deg: float = Field(default=1.0, gt=0)
    """A validation passes if the mean error over its points is at most this,"""
    max_point_error_deg: float = Field(default=1.5, gt=0)
    """and no point's error is above this."""
