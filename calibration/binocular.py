"""One gaze position from the two eyes."""

import numpy as np

from gazerig.calibration.samples import SIGNALS, Samples
from gazerig.stimuli.screen import Floats


def combine_eyes(samples: Samples) -> tuple[Floats, Floats]:
    """x and y in pixels: the mean of whichever eyes were seen."""
    x, y = (np.array([samples[f"{eye}_{axis}_px"] for eye in SIGNALS], float) for axis in "xy")
    seen = np.isfinite(x) & np.isfinite(y)
    count = np.where(seen.any(axis=0), seen.sum(axis=0), np.nan)
    return np.where(seen, x, 0).sum(axis=0) / count, np.where(seen, y, 0).sum(axis=0) / count
