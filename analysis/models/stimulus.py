"""What a model is given."""

from collections.abc import Sequence
from dataclasses import dataclass

from gazerig.stimuli.images import Rgb
from gazerig.stimuli.outlines import Mask
from gazerig.stimuli.screen import Size


@dataclass(frozen=True, eq=False)
class Stimulus:
    image: Rgb
    masks: Sequence[Mask] = ()
    window_px: int | None = None

    @property
    def size_px(self) -> Size:
        return self.image.shape[1], self.image.shape[0]
