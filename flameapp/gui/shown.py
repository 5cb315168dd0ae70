"""A frame made ready for the screen, off the window's thread."""

from typing import NamedTuple

import cv2
import numpy as np

from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.outputs.marks import Mark, marks_of
from flameapp.sources.frame import Frame

_HUE_WHEEL = cv2.cvtColor(np.array([[[min(hue, 179), 255, 255]] for hue in range(256)], np.uint8), cv2.COLOR_HSV2BGR)


class Canvas(NamedTuple):
    """What the video view can take."""

    width: int
    height: int
    channels: bool = False


class Shown(NamedTuple):
    """The picture and its numbers travel together, so they cannot come apart."""

    record: Record
    source_size: tuple[int, int]
    picture: np.ndarray | None  # BGRA, which Qt draws without converting
    channels: list[np.ndarray]  # H, S and V, if asked for
    marks: list[Mark]
    frame: Frame


def prepare_shown(frame: Frame, record: Record, profile: Profile, canvas: Canvas) -> Shown:
    if frame.picture is None:
        return Shown(record, frame.size, None, [], [], frame)
    width, height = frame.size
    scale = min(1, canvas.width / width, canvas.height / height)
    picture = frame.bgr((max(2, round(width * scale)), max(2, round(height * scale))))
    channels = []
    if canvas.channels:
        hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV))
        channels = [cv2.cvtColor(cv2.applyColorMap(hue, _HUE_WHEEL), cv2.COLOR_BGR2BGRA)]
        channels += [cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA) for grey in (saturation, value)]
    marks = marks_of(frame, record, profile)
    return Shown(record, frame.size, cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), channels, marks, frame)
