"""The two papers' equations, transcribed literally and slowly, sharing no code with the product."""

import colorsys
import math

import cv2
import numpy as np
from scipy import ndimage, stats


def lab_of(red, green, blue):
    linear = [((c / 255 + 0.055) / 1.055) ** 2.4 if c / 255 > 0.04045 else c / 255 / 12.92 for c in (red, green, blue)]
    x = (0.412453 * linear[0] + 0.357580 * linear[1] + 0.180423 * linear[2]) / 0.950456
    y = 0.212671 * linear[0] + 0.715160 * linear[1] + 0.072169 * linear[2]
    z = (0.019334 * linear[0] + 0.119193 * linear[1] + 0.950227 * linear[2]) / 1.088754
    fx, fy, fz = (t ** (1 / 3) if t > 0.008856 else 7.787 * t + 16 / 116 for t in (x, y, z))
    return 116 * fy - 16, 500 * (fx - fy), 200 * (fy - fz)


def xyv_of(red, green, blue):
    hue, saturation, value = colorsys.rgb_to_hsv(red / 255, green / 255, blue / 255)
    return saturation * math.cos(2 * math.pi * hue), saturation * math.sin(2 * math.pi * hue), value


def gray_of(red, green, blue):
    return ((0.299 * red + 0.587 * green + 0.114 * blue) / 255,)


def converted(image, convert):
    _, first, where = np.unique(image @ (65536, 256, 1), return_index=True, return_inverse=True)
    return np.array([convert(*colour) for colour in image.reshape(-1, 3)[first].tolist()])[where]


def sift_map(image, model, k):
    convert = {"sift-gray": gray_of, "sift-hsv": xyv_of, "sift-lab": lab_of}[model]
    return np.mean([density_map(channel, k) for channel in np.moveaxis(converted(image, convert), 2, 0)], axis=0)


def density_map(channel, k):
    levels = np.rint(255 * (channel - channel.min()) / np.ptp(channel)).astype(np.uint8)
    counts = np.zeros(channel.shape, int)
    for x, y in {(round(point.pt[0]), round(point.pt[1])) for point in cv2.SIFT_create().detect(levels)}:
        counts[max(y - k // 2 + 1, 0) : y + k // 2 + 1, max(x - k // 2 + 1, 0) : x + k // 2 + 1] += 1
    unusual = np.abs(counts - stats.mode(counts, axis=None).mode)
    return ndimage.uniform_filter(unusual / max(unusual.max(), 1), k // 2)


def object_map(image, masks, means, covariances):
    """From the Gaussians on: equation 1, the histograms, equation 2 and the filled map."""
    pixels = converted(image, lab_of)
    cluster = np.argmax(
        [stats.multivariate_normal(*each).logpdf(pixels) for each in zip(means, covariances, strict=True)], axis=0
    )
    values = np.zeros(cluster.shape)
    for mask in sorted(masks, key=np.sum, reverse=True):
        shares = [((cluster[mask] == w).mean(), (cluster == w).mean()) for w in range(len(means))]
        values[mask] = sum(own * math.log2(own / whole) for own, whole in shares if own)
    return values
