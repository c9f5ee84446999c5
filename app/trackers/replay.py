"""A real recording, played at its own pace through the same path as a tracker."""

from pathlib import Path

import numpy as np

from gazerig.analysis.readers.gaze import read_gaze
from gazerig.calibration.clock_fit import ClockPair
from gazerig.calibration.samples import Samples
from gazerig.calibration.tracker import RecordingEndedError, TrackerInfo
from gazerig.stimuli.clock import Clock
from gazerig.stimuli.errors import UserError
from gazerig.stimuli.screen import Screen


class ReplayTracker:
    def __init__(self, clock: Clock, path: Path) -> None:
        recording = read_gaze(path)
        if len(recording.samples) < 2:
            raise UserError(f"{path.name} has no samples to replay. Give a file of raw gaze samples.")
        self._clock = clock
        self._info = TrackerInfo(f"Replay of {path.name}", "replay", recording.rate_hz, recording.signals)
        raw = recording.raw_samples()
        self._left = raw[np.argsort(raw["device_ms"], kind="stable")]

    def open(self, screen: Screen) -> TrackerInfo:
        self._ahead_ms = float(self._left["device_ms"][0]) - self._clock.now_ms()
        self._times = self._left["device_ms"].copy()
        return self._info

    def drain(self) -> Samples:
        if not len(self._left):
            raise RecordingEndedError
        return self._take(int(np.searchsorted(self._times, self._clock.now_ms() + self._ahead_ms, side="right")))

    def request_time(self) -> ClockPair:
        now_ms = self._clock.now_ms()
        return ClockPair(now_ms + self._ahead_ms, now_ms, 0.0)

    def close(self) -> Samples:
        """The rest of the file is stored too, if the trials end first."""
        return self._take(len(self._left))

    def _take(self, count: int) -> Samples:
        taken, self._left, self._times = self._left[:count], self._left[count:], self._times[count:]
        return taken
