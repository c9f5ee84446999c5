"""Bringing images to one size, as copies."""

import cv2
import numpy as np

from gazerig.stimuli.ground import border_colour
from gazerig.stimuli.images import Rgb
from gazerig.stimuli.screen import Rect, Size, place

DENOISING_STRENGTH = 6  # of 255: sensor and JPEG noise, but not texture


def denoised(image: Rgb) -> Rgb:
    """By non-local means, which keeps edges."""
    return np.asarray(cv2.fastNlMeansDenoising(image, None, DENOISING_STRENGTH, 5, 11), np.uint8)


def padded(image: Rgb, canvas_px: Size) -> tuple[Rgb, Rect]:
    """The image in the middle of a canvas of its border's colour, and where it lies. One too large is shrunk."""
    rect = place((image.shape[1], image.shape[0]), canvas_px)
    shown = cv2.resize(image, rect.size, interpolation=cv2.INTER_AREA)
    below, right = canvas_px[1] - rect.top - rect.height, canvas_px[0] - rect.left - rect.width
    canvas = cv2.copyMakeBorder(
        shown, rect.top, below, rect.left, right, cv2.BORDER_CONSTANT, value=border_colour(image)
    )
    return np.asarray(canvas, np.uint8), rect
