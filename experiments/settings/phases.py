"""The `[[phase]]` tables: what happens in each trial, in order."""

from typing import Annotated, Literal

from pydantic import Field

from gazerig.stimuli.settings import Section

Duration = Annotated[float, Field(gt=0, le=3_600_000)]


class BlankPhase(Section):
    kind: Literal["blank"] = "blank"
    duration_ms: Duration = 1000


class CrossPhase(Section):
    kind: Literal["cross"] = "cross"
    duration_ms: Duration = 1000


class ImagePhase(Section):
    kind: Literal["image"] = "image"
    duration_ms: Duration = 3000


Phase = Annotated[BlankPhase | CrossPhase | ImagePhase, Field(discriminator="kind")]
