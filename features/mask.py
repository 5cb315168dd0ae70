"""Which pixels of a box are flame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from features.box import Box
from features.levels import histogram, quantile

RED_HUES = (340.0, 20.0)
CLIPPED_LEVEL = 240  # of 255, in all three channels; compression rounds a clipped 255 down
SURROUND = 0.15  # the rim around a box that shows its background, as a share of its longer side
_UPPER_MIDDLE = np.linspace(0.35, 0.8, 24)
_SAMPLES = 4000  # enough pixels for a quantile


@dataclass(frozen=True)
class MaskRule:
    """An HSV threshold. Hues are degrees, and their range may pass through 0; the rest run from 0 to 1."""

    hues: tuple[float, float] = (330.0, 70.0)
    min_saturation: float = 0.24
    min_value: float = 0.15
    white_core: bool = True
    contrast: float = 0.4  # how far from the background's level up to the peak a pixel must be; 0 for off


def flame_mask(bgr: np.ndarray, box: Box, rule: MaskRule, colourless: bool = False) -> np.ndarray:
    """The box's flame pixels as 255, the rest as 0. On a `colourless` picture only brightness counts."""
    around = box.grown(max(3, round(SURROUND * max(box.width, box.height)))) & Box.of(bgr)
    inner = box.shifted(-around.x, -around.y)
    hue, saturation, value = _hsv(bgr[around.slices])
    step = max(1, round((around.area / _SAMPLES) ** 0.5))
    level = value
    if not (colourless and rule.white_core):
        pale = _below(saturation, round(255 * rule.min_saturation))
        allowed: np.ndarray = cv2.subtract(cv2.LUT(hue, _hue_table(rule.hues)), pale)
        if rule.white_core:
            allowed |= _white_core(pale, value, allowed, inner, step)
        # Red clips first, on a lit wall as in the flame, so green tells them apart.
        level = cv2.addWeighted(value, 0.6, cv2.extractChannel(bgr[around.slices], 1), 0.4, 0) & allowed
        level = cv2.subtract(level, _below(value, 255 * rule.min_value))
    floor = 255 * rule.min_value if level is value else 1
    if rule.contrast:
        floor = max(floor, _threshold(level, inner, rule.contrast, step))
    return cv2.threshold(level[inner.slices], floor - 0.5, 255, cv2.THRESH_BINARY)[1]


def _hsv(bgr: np.ndarray) -> Sequence[np.ndarray]:
    return cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV))


def _white_core(pale: np.ndarray, value: np.ndarray, coloured: np.ndarray, inner: Box, step: int) -> np.ndarray:
    """The brightest colourless pixels, but of a white that runs on outside the box only what colour encloses."""
    peak = quantile(histogram(value[inner.slices], step), 0.98)
    white = cv2.threshold(value, 0.86 * peak, 255, cv2.THRESH_BINARY)[1] & pale
    rim_area = white.size - inner.area
    white_rim = cv2.countNonZero(white) - cv2.countNonZero(white[inner.slices])
    if white_rim > 0.04 * rim_area and cv2.countNonZero(coloured[inner.slices]) > 0.1 * inner.area:
        reach = max(3, min(inner.width, inner.height) // 8) | 1
        closed: np.ndarray = cv2.morphologyEx(coloured, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
        within = closed[inner.slices]
        for contour in cv2.findContours(within, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            cv2.fillConvexPoly(within, cv2.convexHull(contour), 255)
        count, pieces = cv2.connectedComponents(white, connectivity=4)
        inside = np.bincount(pieces[inner.slices][::step, ::step].ravel(), minlength=count)
        outside = np.bincount(pieces[::step, ::step].ravel(), minlength=count) - inside
        white &= closed | np.where(outside > 0.3 * inside, 0, 255).astype(np.uint8).take(pieces)
    return np.asarray(white)


def _threshold(level: np.ndarray, inner: Box, contrast: float, step: int) -> float:
    """Between the rim's level and the box's peak, so that it follows the exposure and leaves out a lit wall."""
    inside = histogram(level[inner.slices], step)
    rim = np.maximum(histogram(level, step) - inside, 0)
    peak = quantile(inside, 0.98)
    background = _upper_middle(rim) if rim.sum() > 0.1 * inside.sum() else 0
    return min(background + contrast * (peak - background), 0.9 * peak)


def _upper_middle(counts: np.ndarray) -> float:
    """The mean of the 35th to 80th percentile. A single percentile would jump when the pixels are of two kinds."""
    total = counts.cumsum()
    return float(total.searchsorted(_UPPER_MIDDLE * total[-1]).sum()) / len(_UPPER_MIDDLE)


def _below(channel: np.ndarray, limit: float) -> np.ndarray:
    """255 where it is, and 0 elsewhere."""
    return cv2.threshold(channel, math.ceil(limit) - 1, 255, cv2.THRESH_BINARY_INV)[1]


@cache
def _hue_table(hues: tuple[float, float]) -> np.ndarray:
    first, last = hues
    span = last - first if last >= first else last - first + 360
    return np.where((np.arange(256) * 2 - first) % 360 <= span, 255, 0).astype(np.uint8)


def mask_colours(bgr: np.ndarray, mask: np.ndarray) -> tuple[int, int, float]:
    """Of the masked pixels: how many are red, how many are clipped to white, and their mean value (0 to 255)."""
    hue, saturation, value = _hsv(bgr)
    red: np.ndarray = cv2.subtract(cv2.LUT(hue, _hue_table(RED_HUES)), _below(saturation, 60))
    clipped = cv2.inRange(bgr, np.full(3, CLIPPED_LEVEL), np.full(3, 255))
    return cv2.countNonZero(red & mask), cv2.countNonZero(clipped & mask), cv2.mean(value, mask)[0]


def flame_colour(bgr: np.ndarray, where: np.ndarray, hues: tuple[float, float]) -> float:
    """How strongly the marked pixels have a flame's hue: their mean saturation, with other hues counted against."""
    hue, saturation, _ = _hsv(bgr)
    right = cv2.mean(saturation & cv2.LUT(hue, _hue_table(hues)), where)[0]
    return (2 * right - cv2.mean(saturation, where)[0]) / 255
