"""Judd, Ehinger, Durand and Torralba (2009): a linear SVM over image features, here trained on OSIE."""

from importlib.resources import files

import cv2
import numpy as np

from gazerig.analysis.learned.fingerprints import find_fingerprint
from gazerig.analysis.maps import Array, Map
from gazerig.analysis.models.judd_features import features
from gazerig.analysis.models.model import Model
from gazerig.analysis.models.stimulus import Stimulus
from gazerig.analysis.stored_arrays import read_npz
from gazerig.stimuli.images import Rgb

WEIGHTS = files("gazerig.analysis.models") / "judd.npz"
BLUR_PX = 2


def weights_for(image: Rgb) -> Array:
    """An image from the training set gets the weights of the fold that never saw it."""
    stored = read_npz(WEIGHTS.read_bytes())
    known = find_fingerprint(stored["fingerprints"], image)
    return np.asarray(stored["weights"] if known is None else stored["fold_weights"][stored["folds"][known]])


def _judd(stimulus: Stimulus) -> Map:
    decision = np.tensordot(weights_for(stimulus.image), features(stimulus.image), 1)
    return np.asarray(cv2.GaussianBlur(decision, (0, 0), BLUR_PX))


JUDD = Model(_judd, "1")
