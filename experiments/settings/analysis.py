"""The `[analysis]` table."""

from pydantic import Field

from gazerig.stimuli.settings import Section


class AnalysisSettings(Section):
    sigma_deg: float = Field(default=1.0, gt=0, le=20)
    """The blur that turns fixations into a map."""
    window_px: int | None = Field(default=None, ge=2)
    """The SIFT models' window. Left out, it follows from the size of the objects or of the image."""
