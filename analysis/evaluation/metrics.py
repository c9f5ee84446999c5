"""How well one map predicts the gaze on one image."""

import numpy as np
from numpy.typing import ArrayLike

from gazerig.analysis.maps import fixation_map, pixels_on_image
from gazerig.stimuli.errors import UserError

PERCENTILES = range(95, 45, -5)


def score_map(saliency: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, *, sigma_px: float) -> dict[str, float]:
    """NSS, and the F-measure with both maps cut at each of their own percentiles."""
    values = np.asarray(saliency)
    size_px = values.shape[1], values.shape[0]
    rows, columns = pixels_on_image(x_px, y_px, size_px)
    if not len(rows):
        raise UserError("No fixation lies on the map. Give positions in the image's own pixels.")
    flat = values.min() == values.max()
    mean, spread = values.mean(dtype=float), values.std(dtype=float)
    scores = {"nss": 0.0 if flat else float((values[rows, columns].mean(dtype=float) - mean) / spread)}
    gaze = fixation_map(x_px, y_px, size_px, sigma_px)
    cuts = (np.percentile(np.sort(each, axis=None), PERCENTILES) for each in (values, gaze))
    for percentile, model_cut, gaze_cut in zip(PERCENTILES, *cuts, strict=True):
        predicted, looked = values > model_cut, gaze > gaze_cut
        selected = np.count_nonzero(predicted) + np.count_nonzero(looked)
        scores[f"f1_{percentile}"] = 2 * np.count_nonzero(predicted & looked) / selected if selected else 0.0
    return scores
