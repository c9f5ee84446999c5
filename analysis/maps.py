"""Maps over an image: float32, (height, width)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gazerig.stimuli.screen import Size

Map = NDArray[np.float32]
Pixels = NDArray[np.intp]

BLUR_REACH_SIGMAS = 4


def unit_range(values: NDArray[np.floating]) -> Map:
    """Scaled to 0..1; a flat map gives zeros."""
    low, high = values.min(), values.max()
    return np.asarray((values - low) / (high - low) if high > low else np.zeros_like(values), np.float32)


def pixels_on_image(x_px: ArrayLike, y_px: ArrayLike, size_px: Size) -> tuple[Pixels, Pixels]:
    """The row and column of each position. Those off the image are dropped, never clamped."""
    x, y = np.asarray(x_px, float), np.asarray(y_px, float)
    inside = (x >= 0) & (x < size_px[0]) & (y >= 0) & (y < size_px[1])
    return y[inside].astype(np.intp), x[inside].astype(np.intp)


def fixation_map(x_px: ArrayLike, y_px: ArrayLike, size_px: Size, sigma_px: float) -> Map:
    """A Gaussian on each position, exactly zero beyond four sigma, scaled so that the peak is 1."""
    rows, columns = pixels_on_image(x_px, y_px, size_px)

    def spread(centers: Pixels, length: int) -> Map:
        distance = (np.arange(length, dtype=np.float32) - centers[:, None].astype(np.float32)) / np.float32(sigma_px)
        return np.where(np.abs(distance) <= BLUR_REACH_SIGMAS, np.exp(-0.5 * distance**2), np.float32(0))

    summed = spread(rows, size_px[1]).T @ spread(columns, size_px[0])
    return summed / summed.max() if len(rows) else summed
