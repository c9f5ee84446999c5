"""How far measured gaze lies from targets that the participant looked at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazerig.calibration.samples import Samples
from gazerig.calibration.settings import CalibrationSettings
from gazerig.stimuli.screen import Point, Screen


@dataclass(frozen=True)
class PointQuality:
    """One eye at one target. Without any gaze there, the figures are None."""

    eye: str
    target_px: Point
    gaze_px: Point | None
    accuracy_deg: float | None


@dataclass(frozen=True)
class Validation:
    points: tuple[PointQuality, ...]
    accuracy_deg: dict[str, float | None]
    """Each eye's mean error."""
    passed: bool

    def describe(self) -> str:
        return ", ".join(
            f"{eye} eye {'not seen' if error is None else f'{error:.2f} degrees'}"
            for eye, error in self.accuracy_deg.items()
        )


def measure_point(samples: Samples, eye: str, target: Point, screen: Screen) -> PointQuality:
    x, y = samples[f"{eye}_x_px"], samples[f"{eye}_y_px"]
    seen = np.isfinite(x) & np.isfinite(y)
    if not seen.any():
        return PointQuality(eye, target, None, None)
    gaze = float(x[seen].mean()), float(y[seen].mean())
    return PointQuality(eye, target, gaze, float(screen.angle_deg(*gaze, target)))


def judge(points: Sequence[PointQuality], settings: CalibrationSettings) -> Validation:
    """Every eye has to be seen at every point, within both limits."""
    errors: dict[str, list[float]] = {}
    for point in points:
        errors.setdefault(point.eye, []).append(math.inf if point.accuracy_deg is None else point.accuracy_deg)
    passed = all(
        np.mean(values) <= settings.max_mean_error_deg and max(values) <= settings.max_point_error_deg
        for values in errors.values()
    )
    measured = {eye: list(filter(math.isfinite, values)) for eye, values in errors.items()}
    return Validation(tuple(points), {eye: float(np.mean(v)) if v else None for eye, v in measured.items()}, passed)
