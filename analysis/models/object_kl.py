"""Object-based saliency (Dziemianko, Clarke and Keller 2012)."""

import cv2
import numpy as np
from scipy.special import rel_entr
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from gazerig.analysis.maps import Map, unit_range
from gazerig.analysis.models.stimulus import Stimulus

COMPONENTS = 15
FITTED_PIXELS = 5000


def object_kl(stimulus: Stimulus) -> Map:
    """Each object filled with the divergence of its colours from the image's, the smallest on top."""
    lab = cv2.cvtColor(stimulus.image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab).astype(float)
    sample = np.random.default_rng(0).choice(lab.reshape(-1, 3), FITTED_PIXELS)
    count = min(COMPONENTS, len(np.unique(sample, axis=0)))
    mixture = GaussianMixture(count, reg_covar=0.05, tol=1e-2, random_state=0).fit(sample)
    # Equation 1 has no mixing weights.
    parts = zip(mixture.means_, mixture.covariances_, strict=True)
    clusters = np.argmax([multivariate_normal(*part).logpdf(lab) for part in parts], axis=0).reshape(lab.shape[:2])
    whole = np.bincount(clusters.ravel(), minlength=count) / clusters.size
    values = np.zeros(clusters.shape)
    for mask in sorted(filter(np.any, stimulus.masks), key=np.count_nonzero, reverse=True):
        values[mask] = rel_entr(np.bincount(clusters[mask], minlength=count) / mask.sum(), whole).sum() / np.log(2)
    return unit_range(values)
