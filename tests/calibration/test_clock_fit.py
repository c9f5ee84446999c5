import numpy as np
import pytest
from unsteady_clock import worst_error_ms

from gazerig.calibration.clock_fit import ClockPair, fit_clock


@pytest.mark.parametrize("seconds", [10, 40, 400])
@pytest.mark.parametrize("ppm", [-100, 100])
def test_time_requests_keep_samples_within_a_millisecond(seconds, ppm):
    assert max(worst_error_ms(seconds, ppm, seed, answers=True) for seed in range(3)) < 1


@pytest.mark.parametrize("seconds", [40, 400])
def test_arrivals_leave_only_the_constant_latency(seconds):
    assert max(worst_error_ms(seconds, 100, seed, answers=False) for seed in range(3)) < 1


def test_a_long_spell_of_late_batches_does_not_tilt_the_line():
    device = np.arange(0, 40_000, 500.0)
    late = np.where(device > 25_000, 80.0, 0.0)
    fit = fit_clock([ClockPair(*pair) for pair in zip(device, device * 1.00004 + 1000 + late, strict=True)])
    assert fit.drift == pytest.approx(40e-6, abs=1e-6)
    assert fit.offset_ms == pytest.approx(1000, abs=0.05)


def test_a_few_noisy_arrivals_give_no_drift():
    fit = fit_clock([ClockPair(0, 110), ClockPair(500, 604), ClockPair(1000, 1100)])
    assert fit.to_host(1000) == pytest.approx(1100)
    assert abs(fit.drift) < 30e-6


def test_the_residual_shows_a_clock_that_jumped():
    steady = [ClockPair(t, t + 50, 0.3) for t in range(0, 60_000, 500)]
    jumped = [pair._replace(host_ms=pair.host_ms + 20 * (pair.device_ms >= 30_000)) for pair in steady]
    assert fit_clock(steady).residual_ms == pytest.approx(0)
    assert fit_clock(jumped).residual_ms == pytest.approx(20 / 4, rel=0.02)  # a step about its best line
