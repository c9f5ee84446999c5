"""The baseline that ignores the image."""

import numpy as np

from gazerig.analysis.maps import Map, unit_range
from gazerig.analysis.models.stimulus import Stimulus


def center(stimulus: Stimulus) -> Map:
    """A Gaussian whose sigma is a quarter of each side."""
    across, down = (np.exp(-0.5 * ((np.arange(n) - (n - 1) / 2) / (n / 4)) ** 2) for n in stimulus.size_px)
    return unit_range(np.outer(down, across))
