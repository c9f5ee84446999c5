"""Colours that people with any common colour blindness can tell apart, for the plots and for the report."""

from functools import cache

import cv2
import numpy as np

from gazerig.analysis.evaluation.other_viewers import OTHER_VIEWERS
from gazerig.analysis.maps import Array

BLUE, ORANGE, GREY, INK = "#0072b2", "#d55e00", "#8c939c", "#1c2430"
SERIES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
"""Okabe and Ito's, with indigo for their yellow, which is faint on white."""
BRIGHT_SERIES = ("#f0e442", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#ffffff", ORANGE, BLUE)
"""For lines over photographs."""
MARKERS = "osD^vP*X"
"""One more than there are colours, so that no pair comes back for 56 series."""
CENTER = "center"
REFERENCE_COLOURS = {CENTER: GREY, OTHER_VIEWERS: INK}


@cache
def heat_colours() -> Array:
    """RGBA in 0..255 for each of a map's 256 levels. Low levels only dim the image, so that it stays readable."""
    levels = np.arange(256, dtype=np.uint8)
    rgb = cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[:, 0, ::-1]
    return np.column_stack([rgb, np.rint(255 * (0.3 + 0.52 * np.sqrt(levels / 255)))]).astype(np.uint8)
