"""Scaling and colour conversion, which after decoding is the largest cost of a frame."""

import threading
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

_PLANAR = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p"}
_scalers = threading.local()  # a scaler is costly to set up, and not safe to share


def to_bgr(picture: av.VideoFrame | np.ndarray, width: int, height: int) -> np.ndarray:
    if isinstance(picture, np.ndarray):
        return shrunk(picture, width, height)
    if picture.format.name in _PLANAR and picture.width > width and not (width % 2 or height % 2):
        picture = _shrunk_planes(picture, width, height)
    if not hasattr(_scalers, "scaler"):
        _scalers.scaler = VideoReformatter()
    scaled = _scalers.scaler.reformat(picture, width, height, "bgr24", interpolation="AREA", threads=1)
    return np.asarray(scaled.to_ndarray())


def to_encodable(bgr: np.ndarray) -> av.VideoFrame:
    planes: np.ndarray = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
    return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")


def fitted(size: tuple[int, int], side: int) -> tuple[int, int]:
    """No longer than `side`, and even, as encoders need."""
    scale = min(1, side / max(size))
    return max(2, round(size[0] * scale / 2) * 2), max(2, round(size[1] * scale / 2) * 2)


def shrunk(image: np.ndarray, width: int, height: int, out: np.ndarray | None = None) -> np.ndarray:
    """Close to an area average, at a fraction of its cost: OpenCV halves a picture very quickly."""
    if image.shape[1] > 2 * width:
        image = cv2.resize(image, (2 * width, 2 * height))
    return cv2.resize(image, (width, height), out)


def _pixels(plane: Any) -> np.ndarray:
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]


def _shrunk_planes(picture: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
    """Leaves FFmpeg only the colour conversion, for which it has a fast path."""
    small = av.VideoFrame(width, height, "yuvj420p" if picture.format.name.startswith("yuvj") else "yuv420p")
    small.colorspace, small.color_range = picture.colorspace, picture.color_range
    for source, target in zip(picture.planes, small.planes, strict=True):
        pixels, out = (_pixels(plane) for plane in (source, target))
        shrunk(pixels, target.width, target.height, out)
    return small
