"""`analyze`: from a study's sessions to its results folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed

from gazerig.analysis.evaluation.metrics import score_map
from gazerig.analysis.maps import fixation_map
from gazerig.analysis.models.catalog import MODELS, find_model
from gazerig.analysis.models.sift import object_window
from gazerig.analysis.models.stimulus import Stimulus
from gazerig.analysis.report.page import map_picture, write_report
from gazerig.analysis.study_data import load_study
from gazerig.experiments.spreadsheets import write_table
from gazerig.stimuli.images import load_image
from gazerig.stimuli.outlines import Outline

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how many are done, and of how many."""


def analyze(folder: Path | str, models: Sequence[str] | None = None, progress: Progress | None = None) -> Path:
    """Write the results tables and the report, and return the report's path."""
    names = list(models or MODELS)
    for name in names:
        find_model(name)
    data = load_study(folder)
    study, settings = data.study, data.study.settings.analysis
    looks = dict(list(data.fixations[data.fixations["scored"] & data.fixations["on_image"]].groupby("image")))
    stimuli = (_stimulus(study.images[image], study.outlines.get(image, []), None) for image in looks)
    window_px = settings.window_px or object_window((each.image, each.masks) for each in stimuli)
    sigma_px = data.trials.groupby("image")["px_per_degree"].mean() * settings.sigma_deg
    jobs = (
        delayed(_one_image)(study.images[image], study.outlines.get(image, []), window_px, rows, sigma_px[image], names)
        for image, rows in looks.items()
    )
    scores, pictures = [], {}
    for image, (rows, own) in zip(looks, Parallel(n_jobs=-1, return_as="generator")(jobs), strict=True):
        scores += [(model, image, metric, value) for model, metric, value in rows]
        pictures[image] = own
        if progress:
            progress("Scoring images", len(pictures), len(looks))
    table = pd.DataFrame(scores, columns=["model", "image", "metric", "value"])
    tables = {"sessions": data.sessions, "trials": data.trials, "fixations": data.fixations, "scores": table}
    for name, rows in tables.items():
        write_table(rows, study.results_folder / f"{name}.csv")
    return write_report(data, table, pictures)


def _stimulus(path: Path, outlines: list[Outline], window_px: int | None) -> Stimulus:
    image = load_image(path)
    return Stimulus(image, [outline.mask((image.shape[1], image.shape[0])) for outline in outlines], window_px)


def _one_image(
    path: Path, outlines: list[Outline], window_px: int | None, looks: pd.DataFrame, sigma_px: float, names: list[str]
) -> tuple[list[tuple[Any, ...]], dict[str, str]]:
    stimulus = _stimulus(path, outlines, window_px)
    x, y = looks["x_px"], looks["y_px"]
    rows, pictures = [], {"Gaze": map_picture(stimulus.image, fixation_map(x, y, stimulus.size_px, sigma_px))}
    for name in names:
        if stimulus.masks or not MODELS[name].needs_objects:
            saliency = MODELS[name].compute(stimulus)
            rows += [(name, *score) for score in score_map(saliency, x, y, sigma_px=sigma_px).items()]
            pictures[name] = map_picture(stimulus.image, saliency)
    return rows, pictures
