"""What every reader returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gazerig.calibration.samples import SIGNALS, Samples, make_samples


@dataclass(frozen=True)
class Recording:
    samples: pd.DataFrame
    """`time_ms`, `left_x_px`, `left_y_px`, `right_x_px`, `right_y_px`, and the combined `x_px` and `y_px`."""

    @property
    def signals(self) -> tuple[str, ...]:
        """The eyes that the file has, or `point` if it has one gaze position without an eye."""
        return tuple(eye for eye in SIGNALS[:2] if self.samples[f"{eye}_x_px"].notna().any()) or ("point",)

    @property
    def rate_hz(self) -> float:
        return float(1000 / np.median(np.diff(np.unique(self.samples["time_ms"]))))

    def raw_samples(self) -> Samples:
        """As a tracker would have delivered them."""
        columns = {
            f"{eye}_{axis}_px": self.samples[f"{axis}_px" if eye == "point" else f"{eye}_{axis}_px"]
            for eye in self.signals
            for axis in "xy"
        }
        return make_samples(self.samples["time_ms"], **columns)
