"""SIFT density maps (Ardizzone, Bruno and Gugliuzza 2017)."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from gazerig.analysis.maps import Map, unit_range
from gazerig.analysis.models.stimulus import Stimulus
from gazerig.stimuli.ground import object_on_ground
from gazerig.stimuli.images import Rgb
from gazerig.stimuli.outlines import Mask

LEAST_SPAN = 0.1
"""A channel is stretched as if it spanned at least this share of its range, so that noise stays small."""


def window_for(width: float, height: float) -> int:
    """Equation 1."""
    return int(2 ** max(1, math.floor(math.log2(min(width, height) / 4))))


def object_window(images: Iterable[tuple[Rgb, Sequence[Mask]]]) -> int | None:
    """The window from the mean object box, if every image is one object on a plain ground."""
    boxes = []
    for image, masks in images:
        found = object_on_ground(image)
        if found is None or len(masks) > 1:
            return None
        boxes.append(cv2.boundingRect((masks[0] if masks else found).astype(np.uint8))[2:])
    return window_for(*np.mean(boxes, axis=0)) if boxes else None


def sift_hsv(stimulus: Stimulus) -> Map:
    hue, saturation, value = cv2.split(cv2.cvtColor(stimulus.image.astype(np.float32) / 255, cv2.COLOR_RGB2HSV))
    hue = np.radians(hue)
    return _mean_density([saturation * np.cos(hue) / 2, saturation * np.sin(hue) / 2, value], stimulus)


def sift_lab(stimulus: Stimulus) -> Map:
    lightness, a, b = cv2.split(cv2.cvtColor(stimulus.image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab))
    return _mean_density([lightness / 100, a / 200, b / 200], stimulus)


def _mean_density(channels: Sequence[cv2.typing.MatLike], stimulus: Stimulus) -> Map:
    window = stimulus.window_px or window_for(*stimulus.size_px)
    return unit_range(np.mean([_density(channel, window) for channel in channels], axis=0))


def _density(channel: cv2.typing.MatLike, window: int) -> Map:
    low, high = float(channel.min()), float(channel.max())
    stretched = np.rint((channel - low) * (255 / max(high - low, LEAST_SPAN))).astype(np.uint8)
    marks = np.zeros(channel.shape, np.float32)
    for keypoint in cv2.SIFT.create().detect(stretched):
        marks[round(keypoint.pt[1]), round(keypoint.pt[0])] = 1
    counts = cv2.boxFilter(marks, -1, (window, window), normalize=False, borderType=cv2.BORDER_CONSTANT).astype(int)
    unusual = unit_range(np.abs(counts - np.bincount(counts.ravel()).argmax()).astype(np.float32))
    return np.asarray(cv2.blur(unusual, (window // 2, window // 2)), np.float32)
