"""Raw samples, as a tracker delivers them and a session stores them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

SAMPLE = np.dtype(
    [
        ("device_ms", "<f8"),
        ("left_x_px", "<f4"),
        ("left_y_px", "<f4"),
        ("right_x_px", "<f4"),
        ("right_y_px", "<f4"),
        # Only from a source that gives one gaze point without saying which eye.
        ("point_x_px", "<f4"),
        ("point_y_px", "<f4"),
        # In the tracker's own unit: `TrackerInfo.pupil_unit`.
        ("left_pupil", "<f4"),
        ("right_pupil", "<f4"),
    ]
)
EYES = ("left", "right")
SIGNALS = (*EYES, "point")

Samples = NDArray[np.void]


class EyeEvent(NamedTuple):
    """A `fixation`, `saccade` or `blink` as the tracker detected it, on its clock. A saccade's position is its end."""

    kind: str
    eye: str
    onset_device_ms: float
    offset_device_ms: float
    x_px: float
    y_px: float


def make_samples(device_ms: ArrayLike = (), **columns: ArrayLike) -> Samples:
    """Samples with the given columns; all else is missing, which is always NaN."""
    samples = np.full(np.shape(device_ms), np.nan, SAMPLE)
    samples["device_ms"] = device_ms
    for name, values in columns.items():
        samples[name] = values
    return samples


def unpack_samples(packed: Sequence[bytes]) -> Samples:
    """The inverse of `tobytes` on each of several batches."""
    return np.frombuffer(b"".join(packed), SAMPLE)
