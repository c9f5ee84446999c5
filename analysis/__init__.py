"""Everything derived from sessions. Each name loads its libraries only when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gazerig.analysis.evaluation.metrics import score_map
    from gazerig.analysis.models.catalog import saliency_map
    from gazerig.analysis.readers.gaze import read_gaze
    from gazerig.analysis.study_data import load_study
    from gazerig.experiments.detection.fixations import detect_fixations
    from gazerig.stimuli.outlines import load_outlines

_HOMES = {
    "detect_fixations": "gazerig.experiments.detection.fixations",
    "load_outlines": "gazerig.stimuli.outlines",
    "load_study": "gazerig.analysis.study_data",
    "read_gaze": "gazerig.analysis.readers.gaze",
    "saliency_map": "gazerig.analysis.models.catalog",
    "score_map": "gazerig.analysis.evaluation.metrics",
}
__all__ = ["detect_fixations", "load_outlines", "load_study", "read_gaze", "saliency_map", "score_map"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
