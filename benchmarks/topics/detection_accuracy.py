"""Fixation detection against human coders."""

import runpy
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.measuring import SHARED, Figure
from benchmarks.training.fixations.sources import LABELLED, fold_weights, lund_folds, participant_of, screen_of
from gazerig.analysis import detect_fixations
from gazerig.experiments.detection import adaptive

SETS = {"lund2013": ("lund2013", "*"), "hooge2018 adult": ("hooge2018", "adult*")}
SETS["hooge2018 infant"] = ("hooge2018", "infant*")
HALF_WAY_KAPPA = {"lund2013": 0.73, "hooge2018 adult": 0.70}


def run(quick: bool) -> Iterator[Figure]:
    scorer = runpy.run_path(str(SHARED / "tools" / "score_fixations.py"))
    peers = pd.read_csv(LABELLED / "peer-scores.csv").query("detector != 'coders'")
    best = peers.groupby(["data", "condition"])[["kappa", "f1"]].max()
    ours = {}
    for name, (folder, pattern) in list(SETS.items())[: 1 if quick else None]:
        recordings = scorer["load"](LABELLED / folder, pattern)
        for condition in scorer["CONDITIONS"]:
            events = {each.name: _detect(each.name, folder, *scorer["degrade"](each, condition)) for each in recordings}
            ours[name, condition] = scorer["score_events"](recordings, events, condition)
        yield from _figures(name, ours, best)
    cells = [cell for cell in best.index if cell in ours]
    for metric in ("kappa", "f1"):
        mean, bar = np.mean([ours[cell][metric] for cell in cells]), best.loc[cells, metric].mean()
        yield Figure(f"Mean {metric} of the {len(cells)} cells", f"{mean:.3f}", f"> {bar:.3f}", bool(mean > bar))


def _detect(recording: str, folder: str, time_ms, x_px, y_px, geometry) -> np.ndarray:
    """A Lund recording is given to the weights that were trained without its participant."""
    weights = adaptive.shipped_weights()
    if folder == "lund2013":
        weights = dict(np.load(fold_weights(lund_folds()[participant_of(recording)])))
    with patch.object(adaptive, "shipped_weights", lambda: weights):
        return detect_fixations(time_ms, x_px, y_px, screen_of(geometry))[["onset_ms", "offset_ms"]].to_numpy()


def _figures(name: str, ours: dict, best: pd.DataFrame) -> Iterator[Figure]:
    label = f"{name} (cross-validated)" if name == "lund2013" else name
    for condition, peer in best.loc[name].iterrows():
        for metric in ("kappa", "f1"):
            value, bar = ours[name, condition][metric], peer[metric] - 0.02
            if metric == "kappa" and condition != "native":
                bar = max(bar, HALF_WAY_KAPPA.get(name, 0))
            measured = f"{value:.3f} (best peer {peer[metric]:.3f})"
            yield Figure(f"{label}, {condition}: {metric}", measured, f">= {bar:.3f}", bool(value >= bar))
    for metric in ("kappa", "f1"):
        value, bar = ours[name, "eyex"][metric], ours[name, "60hz+0.25"][metric] - 0.04
        yield Figure(f"{label}, eyex: {metric}", f"{value:.3f}", f">= {bar:.3f}", bool(value >= bar))
