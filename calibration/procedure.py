"""Calibrating and validating, the same for every tracker."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from gazerig.calibration.operators import STOP, Choice, Question
from gazerig.calibration.settings import CalibrationSettings
from gazerig.calibration.stage import Stage
from gazerig.calibration.tracker import PointCalibration
from gazerig.calibration.validation import Validation, judge, measure_point
from gazerig.stimuli.scenes import target_scene
from gazerig.stimuli.screen import Point

CALIBRATION_POINTS = [(x, y) for y in (0.1, 0.5, 0.9) for x in (0.1, 0.5, 0.9)]
VALIDATION_POINTS = [(0.3, 0.25), (0.72, 0.3), (0.25, 0.7), (0.7, 0.75)]
TARGET_RADIUS_DEG = 0.3
SETTLE_MS = 800.0
MEASURE_MS = 600.0
UNATTENDED_ATTEMPTS = 3


def calibrate(stage: Stage, settings: CalibrationSettings, rng: random.Random) -> None:
    """Calibrate and validate until the operator accepts. A replay cannot look at targets, and is left alone."""
    if not isinstance(stage.tracker, PointCalibration):
        return
    attempt = 0
    while True:
        attempt += 1
        stage.tracker.begin_calibration()
        try:
            for target in _looked_at(stage, CALIBRATION_POINTS, rng):
                stage.tracker.collect(target)
            computed = stage.tracker.compute()
        finally:
            stage.tracker.end_calibration()
        stage.log("calibration", computed=computed)
        validation = validate(stage, settings, rng)
        if stage.ask(_review(validation, attempt)).choice == "accept":
            stage.log("calibration_accepted", **asdict(validation))
            return


def validate(stage: Stage, settings: CalibrationSettings, rng: random.Random) -> Validation:
    """Measure each eye's error at targets that the calibration did not use."""
    points = []
    for target in _looked_at(stage, VALIDATION_POINTS, rng):
        start_ms = stage.clock.now_ms()
        stage.wait(MEASURE_MS)
        samples = stage.samples_between(start_ms, start_ms + MEASURE_MS)
        points += [measure_point(samples, eye, target, stage.screen) for eye in stage.info.signals]
    validation = judge(points, settings)
    stage.log("validation", **asdict(validation))
    return validation


def _looked_at(stage: Stage, fractions: Sequence[Point], rng: random.Random) -> Iterator[Point]:
    """Show the targets in a random order, yielding each once the eyes have had time to settle on it."""
    width, height = stage.screen.size_px
    for x, y in rng.sample(fractions, len(fractions)):
        target = x * width, y * height
        stage.show(target_scene(target, TARGET_RADIUS_DEG * stage.screen.px_per_degree, stage.background))
        stage.wait(SETTLE_MS)
        yield target


def _review(validation: Validation, attempt: int) -> Question:
    again = Choice("recalibrate", "Calibrate again", "r")
    if validation.passed:
        text = f"The calibration passed: {validation.describe()}."
        return Question("calibration", text, (Choice("accept", "Accept", "space"), again, STOP), "accept")
    override = Choice("accept", "Accept it although it failed", "o", needs_reason=True)
    text = f"The calibration failed: {validation.describe()}."
    unattended = "recalibrate" if attempt < UNATTENDED_ATTEMPTS else "stop"
    return Question("calibration", text, (again, override, STOP), unattended)
