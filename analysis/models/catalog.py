"""The models by name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazerig.analysis.maps import Map
from gazerig.analysis.models.center import center
from gazerig.analysis.models.object_kl import object_kl
from gazerig.analysis.models.sift import sift_hsv, sift_lab
from gazerig.analysis.models.stimulus import Stimulus
from gazerig.stimuli.errors import UserError, did_you_mean
from gazerig.stimuli.images import Rgb, load_image
from gazerig.stimuli.outlines import Mask, Outline


@dataclass(frozen=True)
class Model:
    compute: Callable[[Stimulus], Map]
    needs_objects: bool = False


MODELS = {
    "center": Model(center),
    "sift-hsv": Model(sift_hsv),
    "sift-lab": Model(sift_lab),
    "object-kl": Model(object_kl, needs_objects=True),
}


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise UserError(f'There is no model "{name}": choose from {", ".join(MODELS)}.{did_you_mean(name, MODELS)}')
    return MODELS[name]


def saliency_map(
    image: Path | str | Rgb, model: str, *, objects: Sequence[Mask | Outline] = (), window_px: int | None = None
) -> Map:
    """A model's map of an image file or RGB array: float32, (height, width), in 0..1."""
    chosen = find_model(model)
    pixels = image if isinstance(image, np.ndarray) else load_image(Path(image))
    if chosen.needs_objects and not len(objects):
        raise UserError(f"{model} needs the outlines of the image's objects.")
    size_px = pixels.shape[1], pixels.shape[0]
    masks = [item.mask(size_px) if isinstance(item, Outline) else item for item in objects]
    return chosen.compute(Stimulus(pixels, masks, window_px))
