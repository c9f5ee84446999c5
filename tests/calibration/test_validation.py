import numpy as np
import pytest
from quality_peer import SCREEN, largest_differences, read_validation

from gazerig.calibration.samples import make_samples
from gazerig.calibration.settings import CalibrationSettings
from gazerig.calibration.tracker import TrackerInfo
from gazerig.calibration.validation import PointQuality, judge, measure_target


@pytest.mark.parametrize("lost_share", [0, 0.3])
def test_the_figures_agree_with_etdqualitizer(shared, lost_share):
    pytest.importorskip("ETDQualitizer")
    table = read_validation(shared)
    table.loc[np.random.default_rng(1).random(len(table)) < lost_share, ["left_x", "left_y"]] = np.nan
    assert all(difference < 1e-5 for difference in largest_differences(table).values())


@pytest.mark.parametrize(
    ("ticks", "loss_gap_ms", "percent"),
    [
        (range(40), None, 0),
        ([*range(10), *range(20, 40)], None, 25),
        (range(10, 30), None, 50),
        (range(0, 40, 2), 50, 0),
    ],
)
def test_absent_rows_are_loss_unless_the_tracker_skips_when_healthy(ticks, loss_gap_ms, percent):
    samples = make_samples(15.0 * np.array(ticks), left_x_px=960, left_y_px=540)
    info = TrackerInfo("", "recorded", 1000 / 15, ("left",), loss_gap_ms)
    assert measure_target(samples, 600, 0, (960, 540), SCREEN, info)[0].data_loss_percent == pytest.approx(percent)


@pytest.mark.parametrize(
    ("errors", "loss", "passed"),
    [
        ([0.5, 1.5], 0, True),
        ([0.1, 1.6], 0, False),
        ([1.1, 1.1], 0, False),
        ([0.1, None], 0, False),
        ([0.1], 90, False),
    ],
)
def test_one_eye_beyond_a_limit_fails_the_validation(errors, loss, passed):
    points = [PointQuality(n, "left", (0, 0), loss, accuracy_deg=error) for n, error in enumerate(errors)]
    good_eye = PointQuality(0, "right", (0, 0), 0, accuracy_deg=0.1)
    assert judge([*points, good_eye], CalibrationSettings()).passed is passed
