"""Training pictures, made to look like what a furnace camera gives: close, clipped, colourless or half hidden."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from flameapp.training.data import Corners, Example
from flameapp.training.glows import draw_glow

Labelled = tuple[np.ndarray, Corners]


def training_picture(rng: Generator, examples: Sequence[Example], width: int, height: int) -> Labelled:
    """A BGR picture of the given size, and its boxes."""

    def view(w: int, h: int) -> Labelled:
        return _view(rng, *examples[rng.integers(len(examples))].load(), w, h)

    if rng.random() < 0.3:
        x, y = (rng.uniform(0.3, 0.7, 2) * (width, height)).astype(int)
        image, parts = np.empty((height, width, 3), np.uint8), []
        for left, right in ((0, x), (x, width)):
            for top, bottom in ((0, y), (y, height)):
                image[top:bottom, left:right], inside = view(right - left, bottom - top)
                parts.append(inside + np.array([left, top] * 2, np.float32))
        boxes = np.vstack(parts)
    else:
        image, boxes = view(width, height)
        if len(boxes) and rng.random() < 0.15:
            image, boxes = _through_opening(rng, image, boxes)
    if rng.random() < (0.1 if len(boxes) else 0.45):
        image = _add_glows(rng, image, boxes)
    return _relight(rng, image), boxes


def _view(rng: Generator, image: np.ndarray, boxes: Corners, width: int, height: int) -> Labelled:
    """A scaled, shifted, perhaps mirrored view of the image, or a close-up of its largest flame."""
    size, tile = np.array(image.shape[1::-1]), np.array([width, height])
    scale = tile.max() / size.max() * np.exp(rng.uniform(-0.4, 0.5) + rng.uniform(-0.15, 0.15, 2))
    focus = size * rng.uniform(0.35, 0.65, 2)
    if len(boxes):
        main = _largest(boxes)
        extent = main[2:] - main[:2]
        if extent.min() > 35 and rng.random() < 0.25:
            scale = tile / extent if rng.random() < 0.5 else np.full(2, tile.max() / extent.max())
            scale = scale * rng.uniform(0.7, 1.5)
            focus = main[:2] + extent * rng.uniform(0.4, 0.6, 2)
    scale = scale * np.where(rng.random(2) < (0.5, 0.04), -1, 1)
    shift = tile / 2 - focus * scale
    if np.abs(scale).max() < 0.7:
        image = cv2.blur(image, (2, 2))
    matrix = np.array([[scale[0], 0, shift[0]], [0, scale[1], shift[1]]])
    fill = (int(rng.choice([0, 114])),) * 3
    moved = cv2.warpAffine(image, matrix, (int(width), int(height)), borderValue=fill)
    ends = boxes.reshape(-1, 2, 2) * scale + shift
    return moved, _visible(np.hstack([ends.min(1), ends.max(1)]), np.array([0, 0, width, height]))


def _largest(boxes: Corners) -> np.ndarray:
    return np.asarray(boxes[(boxes[:, 2:] - boxes[:, :2]).prod(1).argmax()])


def _visible(boxes: np.ndarray, window: np.ndarray) -> Corners:
    """The boxes cut to the window, less those of which too little is left."""
    cut = boxes.clip(np.tile(window[:2], 2), np.tile(window[2:], 2))
    seen, whole = cut[:, 2:] - cut[:, :2], boxes[:, 2:] - boxes[:, :2]
    keep = (seen.min(1) > 3) & ((seen.prod(1) > 0.12 * whole.prod(1)) | (seen.min(1) > 35))
    return np.asarray(cut[keep], np.float32)


def _through_opening(rng: Generator, image: np.ndarray, boxes: Corners) -> Labelled:
    """The largest flame as seen through a ragged door, or in the gap under a skirt."""
    main = _largest(boxes)
    extent = main[2:] - main[:2]
    if extent.min() < 30:
        return image, boxes
    if rng.random() < 0.5:
        window = main + np.concatenate([extent * rng.uniform(0.05, 0.25, 2), -extent * rng.uniform(0.05, 0.25, 2)])
    else:
        top = main[1] + extent[1] * rng.uniform(0.4, 0.7)
        window = np.array([0, top, image.shape[1], top + extent[1] * rng.uniform(0.18, 0.4)])
    corners = window[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]
    edge = np.vstack([np.linspace(corners[i], corners[i + 1], 6, endpoint=False) for i in range(4)])
    opening = np.full(image.shape[:2], rng.uniform(0, 0.12), np.float32)
    cv2.fillPoly(opening, [(edge + rng.normal(0, rng.uniform(0, 2.5), edge.shape)).astype(np.int32)], 1.0)
    return (image * cv2.blur(opening, (2, 2))[..., None]).astype(np.uint8), _visible(boxes, window)


def _add_glows(rng: Generator, image: np.ndarray, boxes: Corners) -> np.ndarray:
    scene = image.astype(np.float32) / 255
    if not len(boxes):
        scene = scene ** np.float32(rng.uniform(1, 2)) * np.float32(rng.uniform(0.1, 0.9))
    for _ in range(rng.integers(1, 4)):
        glow = draw_glow(rng, *image.shape[:2])
        if not any(
            glow[top:bottom, left:right].max(initial=0) > 0.15 for left, top, right, bottom in boxes.astype(int)
        ):
            scene += glow
    return cv2.convertScaleAbs(scene, alpha=255)


def _relight(rng: Generator, image: np.ndarray) -> np.ndarray:
    """White balance, saturation, exposure up to clipping, gamma, blur and sensor noise."""
    if rng.random() < 0.02:
        image = image[..., ::-1].copy()  # a blue gas flame
    grey = np.tile([0.114, 0.587, 0.299], (3, 1))
    saturation = 0 if rng.random() < 0.22 else rng.uniform(0.6, 1.35)
    gain = rng.uniform(1.5, 4.5) if rng.random() < 0.22 else rng.uniform(0.45, 1.3)
    mix = (grey + (np.eye(3) - grey) * saturation) * rng.uniform(0.92, 1.08, 3) * gain
    curve = (np.linspace(0, 1, 256) ** np.exp(rng.uniform(-0.25, 0.35)) * 255).astype(np.uint8)
    image = cv2.LUT(cv2.transform(image, mix), curve)
    if rng.random() < 0.15:
        image = cv2.blur(image, (3, 3))
    if rng.random() < 0.2:
        noise = rng.standard_normal((*image.shape[:2], 1), np.float32) * rng.uniform(1, 9)
        image = (image + noise).clip(0, 255).astype(np.uint8)
    return image
