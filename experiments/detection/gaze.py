"""A session's samples on the host clock, with the eyes combined."""

import numpy as np
import pandas as pd

from gazerig.calibration.binocular import combine_eyes
from gazerig.calibration.samples import SAMPLE, make_samples
from gazerig.calibration.tracker import TrackerInfo
from gazerig.experiments.settings.study import StudySettings
from gazerig.experiments.store.reader import Session
from gazerig.stimuli.screen import Floats

EYE_COLUMNS = [name for name in SAMPLE.names or () if name.startswith(("left", "right"))]


def session_samples(session: Session, settings: StudySettings) -> pd.DataFrame:
    """In time order and screen pixels: `time_ms`, each eye's columns, and the combined `x_px` and `y_px`."""
    parts = [(stream.clock.to_host((raw := session.samples(stream))["device_ms"]), raw) for stream in session.streams]
    time_ms = np.concatenate([np.empty(0), *(times for times, _ in parts)])
    order = np.argsort(time_ms, kind="stable")
    samples = np.concatenate([make_samples(), *(raw for _, raw in parts)])[order]
    x_px, y_px = combine_eyes(samples)
    eyes = {name: samples[name] for name in EYE_COLUMNS}
    return pd.DataFrame({"time_ms": time_ms[order], **eyes, "x_px": x_px, "y_px": y_px})


def valid_fraction(valid_ms: Floats, onset_ms: float, offset_ms: float, info: TrackerInfo) -> float:
    """The share of a span that is not loss, from the sorted times of the valid samples. Absent rows are loss too."""
    period_ms = 1000 / info.rate_hz
    first, last = np.searchsorted(valid_ms, [onset_ms, offset_ms])
    gaps = np.diff(np.r_[onset_ms - period_ms / 2, valid_ms[first:last], offset_ms + period_ms / 2])
    lost_ms = (gaps[gaps > (info.loss_gap_ms or 1.5 * period_ms)] - period_ms).sum()
    return float(np.clip(1 - lost_ms / (offset_ms - onset_ms), 0, 1))
