"""Mapping a tracker's clock onto the host's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gazerig.stimuli.screen import Floats

WINDOW_MS = 5000.0


class ClockPair(NamedTuple):
    """Both clocks at one moment. Without a round trip, it is a sample's stamp and the later time it arrived."""

    device_ms: float
    host_ms: float
    round_trip_ms: float = math.nan


@dataclass(frozen=True)
class ClockFit:
    """host = device + offset_ms + drift * (device - origin_ms)"""

    origin_ms: float = 0.0
    offset_ms: float = 0.0
    drift: float = 0.0
    residual_ms: float = 0.0

    def to_host(self, device_ms: ArrayLike) -> Floats:
        device = np.asarray(device_ms, float)
        return np.asarray(device + self.offset_ms + self.drift * (device - self.origin_ms))


def fit_clock(pairs: Sequence[ClockPair]) -> ClockFit:
    """A line through the least delayed pair of each few seconds. Time requests outrank arrivals."""
    if not pairs:
        return ClockFit()
    device, host, delay = np.array(pairs, float).T
    requested = np.isfinite(delay)
    if requested.any():
        device, host, delay = device[requested], host[requested], delay[requested]
    else:
        delay = host - device
    origin = float(device[0])
    window = (device - origin) // WINDOW_MS
    order = np.lexsort((delay, window))
    best = order[np.unique(window[order], return_index=True)[1]]
    elapsed, offset = device[best] - origin, (host - device)[best]
    if len(best) < 4:
        return ClockFit(origin, float(offset[delay[best].argmin()]))
    drift, intercept = np.polyfit(elapsed, offset, 1)
    return ClockFit(origin, float(intercept), float(drift), float(np.std(offset - drift * elapsed)))
