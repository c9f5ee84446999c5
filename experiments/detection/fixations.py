"""Fixation detection, driven by time stamps."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerig.stimuli.screen import Screen

MAX_GAP_MS = 75.0
HALF_WINDOW_MS = 10.0
MIN_THRESHOLD_DEG_S = 25.0
COLUMNS = ["onset_ms", "offset_ms", "duration_ms", "x_px", "y_px"]


def detect_fixations(
    time_ms: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, screen: Screen, *, min_fixation_ms: float = 50
) -> pd.DataFrame:
    """Stretches in which gaze moves no faster than its own noise explains. Missing gaze is NaN, or an absent row."""
    time, x, y = (np.asarray(values, float) for values in (time_ms, x_px, y_px))
    seen = np.flatnonzero(np.isfinite(time + x + y))
    seen = seen[np.argsort(time[seen], kind="stable")]
    time, x, y = time[seen], x[seen], y[seen]
    if len(time) < 2 or time[0] == time[-1]:
        return pd.DataFrame(columns=COLUMNS, dtype=float)

    # The speed over each step between two samples, from a window that is never shorter than the step.
    middle = (time[:-1] + time[1:]) / 2
    half = np.maximum(np.diff(time) / 2, HALF_WINDOW_MS)
    shifts = (
        np.interp(middle + half, time, axis) - np.interp(middle - half, time, axis) for axis in screen.to_degrees(x, y)
    )
    speed = np.hypot(*shifts) / (2 * HALF_WINDOW_MS / 1000)
    still = (speed < max(MIN_THRESHOLD_DEG_S, 3.5 * float(np.median(speed)))) & (np.diff(time) <= MAX_GAP_MS)

    first, last = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2).T
    sums = np.cumsum(np.pad([x, y], ((0, 0), (1, 0))), axis=1)
    mean_x, mean_y = (sums[:, last + 1] - sums[:, first]) / (last + 1 - first)
    table = pd.DataFrame(
        np.array([time[first], time[last], time[last] - time[first], mean_x, mean_y]).T, columns=COLUMNS
    )
    return table[table["duration_ms"] >= min_fixation_ms].reset_index(drop=True)
