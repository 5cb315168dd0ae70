"""The outline of a mask: perimeter, circularity and sharp corners."""

import math
from typing import NamedTuple

import cv2
import numpy as np

CORNER_REACH = 0.03  # a corner's arms are this share of the outline long, so size does not change the count
MIN_CORNER_REACH_PX = 5
_EDGE_ALLOWANCE_PX = 4.2  # a contour joins pixel centres, and the true edge lies half a pixel further out
_CORNER_ALLOWANCE_PX = 0.6  # what smoothing cuts off a corner
_SMOOTHING = cv2.getGaussianKernel(7, 1.2).astype(np.float32)


class Shape(NamedTuple):
    outline: np.ndarray  # (x, y) of each pixel on the outer contour
    perimeter: float
    circularity: float
    corners: np.ndarray  # (x, y) of each sharp corner


def measure_shape(mask: np.ndarray, corner_angle: float = 115) -> Shape | None:
    """The shape of the mask's largest piece. A corner is a tip narrower than `corner_angle` degrees."""
    contours = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    if not contours:
        return None
    contour = max(contours, key=cv2.contourArea)
    outline = contour[:, 0]
    # Steps from pixel to pixel overstate a slanted edge by up to 8%; smoothing takes the stairs out.
    padded = outline.take(np.arange(-3, len(outline) + 3), axis=0, mode="wrap").astype(np.float32)
    smooth = cv2.filter2D(padded, -1, _SMOOTHING)[3:-3]
    corners = outline[_corner_indices(smooth, corner_angle)]
    perimeter = cv2.arcLength(smooth, closed=True) + _EDGE_ALLOWANCE_PX + _CORNER_ALLOWANCE_PX * len(corners)
    area = cv2.contourArea(contour) + len(outline) / 2 + 1  # Pick's theorem: the pixels enclosed
    circularity = min(1.0, 4 * math.pi * area / perimeter**2)
    return Shape(outline, perimeter, circularity, corners)


def _corner_indices(points: np.ndarray, angle: float) -> np.ndarray:
    count = len(points)
    reach = max(MIN_CORNER_REACH_PX, round(CORNER_REACH * count))
    if count < 5 * MIN_CORNER_REACH_PX:
        return np.empty(0, int)
    z = points[:, 0] + 1j * points[:, 1]
    ring = np.concatenate([z[-reach:], z, z[:reach]])
    # OpenCV walks outer contours anticlockwise on screen, so the outline turns this way at a tip.
    turn = -np.angle((ring[2 * reach :] - z) * (z - ring[:count]).conj())
    turn[turn < -0.98 * math.pi] = math.pi  # a spike one pixel wide doubles back on itself
    turns = np.concatenate([turn[-reach:], turn, turn[:reach]]).astype(np.float32)
    sharpest = cv2.dilate(turns[None], np.ones((1, 2 * reach + 1), np.uint8))[0]
    tips = np.flatnonzero(((turns == sharpest) & (turns > math.radians(180 - angle)))[reach:-reach])
    if len(tips) < 2:
        return tips
    earlier = tips.take(np.arange(-1, len(tips) - 1))
    return tips[(tips - earlier) % count > reach]  # of two equally sharp neighbours, one
