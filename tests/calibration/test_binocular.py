import numpy as np
import pytest
from scanpaths import SCREEN, both_eyes, steps

from gazerig.analysis import detect_fixations
from gazerig.calibration.binocular import combine_eyes
from gazerig.calibration.samples import make_samples

PLACES = [(400, 300), (900, 500), (700, 200)]


@pytest.mark.parametrize("eye", ["left", "right"])
@pytest.mark.parametrize("gap", [slice(0, 20), slice(20, 50), slice(50, None)], ids=["start", "middle", "end"])
def test_gaze_does_not_jump_while_one_eye_is_lost(eye, gap):
    time_ms, x, y = steps(PLACES, 60)
    samples = both_eyes(time_ms, x, y, apart_px=16)
    samples[f"{eye}_x_px"][gap] = np.nan
    assert np.allclose(combine_eyes(samples), [x, y])


def test_the_offset_passes_evenly_from_that_before_a_gap_to_that_after_it():
    right = np.r_[[110] * 20, [np.nan] * 3, [118] * 20]
    samples = make_samples(np.arange(43) * 15, left_x_px=100, left_y_px=0, right_x_px=right, right_y_px=0)
    assert combine_eyes(samples)[0][19:24].tolist() == [105, 106, 107, 108, 109]


def test_a_wrong_last_sample_of_the_lost_eye_is_not_carried():
    right = np.r_[[110] * 19, 300, [np.nan] * 10]
    samples = make_samples(np.arange(30) * 15, left_x_px=100, left_y_px=0, right_x_px=right, right_y_px=0)
    assert (combine_eyes(samples)[0][20:] == 105).all()


def test_an_eye_that_is_hardly_ever_seen_does_not_shift_the_other():
    right = np.r_[[np.nan] * 100, 900, 900, [np.nan] * 100]
    samples = make_samples(np.arange(202) * 15, left_x_px=100, left_y_px=0, right_x_px=right, right_y_px=0)
    assert (combine_eyes(samples)[0][np.isnan(right)] == 100).all()


@pytest.mark.parametrize(
    ("eyes", "expected"),
    [
        ("both", [15, 15, 15, np.nan]),
        ("strict", [15, np.nan, np.nan, np.nan]),
        ("left", [10, 10, np.nan, np.nan]),
        ("right", [20, np.nan, 20, np.nan]),
    ],
)
def test_each_choice_of_eyes(eyes, expected):
    left, right = [10, 10, np.nan, np.nan], [20, np.nan, 20, np.nan]
    samples = make_samples([0, 15, 30, 45], left_x_px=left, left_y_px=0, right_x_px=right, right_y_px=0)
    assert np.array_equal(combine_eyes(samples, eyes)[0], expected, equal_nan=True)


def test_a_single_gaze_point_and_no_samples_pass_through():
    assert np.array_equal(combine_eyes(make_samples([0], point_x_px=3, point_y_px=4)), [[3], [4]])
    assert np.shape(combine_eyes(make_samples())) == (2, 0)


@pytest.mark.parametrize("rate_hz", [60, 500])
def test_flickering_eyes_that_disagree_fake_no_saccades(rate_hz):
    rng = np.random.default_rng(0)
    time_ms, x, y = steps(PLACES * 20, rate_hz, saccade_ms=40)
    samples = both_eyes(time_ms, x, y, apart_px=0.7 * SCREEN.px_per_degree)
    spell = rng.random(300)[(time_ms // 110).astype(int)]
    for eye, lost in (("left", spell < 0.15), ("right", spell > 0.85)):
        samples[f"{eye}_x_px"] += np.where(lost, np.nan, rng.normal(0, 1, len(x)))
    plain = np.nanmean([samples["left_x_px"], samples["right_x_px"]], axis=0)
    assert len(detect_fixations(time_ms, plain, y, SCREEN)) > 66
    assert len(detect_fixations(time_ms, *combine_eyes(samples), SCREEN)) == 60
