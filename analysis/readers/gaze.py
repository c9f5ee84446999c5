"""Reading a file of gaze samples."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazerig.analysis.readers.recording import Recording
from gazerig.experiments.spreadsheets import read_table

COLUMNS = ("time_ms", "x_px", "y_px")
EYE_COLUMNS = ("left_x_px", "left_y_px", "right_x_px", "right_y_px")


def read_gaze(path: Path | str) -> Recording:
    """A table of samples with the columns `time_ms`, `x_px` and `y_px`."""
    table = read_table(Path(path), lambda names: names >= set(COLUMNS), ", ".join(COLUMNS))
    time_ms, x_px, y_px = (table.numbers(str(table.find([name]))) for name in COLUMNS)
    return Recording(
        pd.DataFrame({"time_ms": time_ms, **dict.fromkeys(EYE_COLUMNS, np.nan), "x_px": x_px, "y_px": y_px})
    )
