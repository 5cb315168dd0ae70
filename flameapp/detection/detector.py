"""The detector: letterboxing, the network's call, and the choice among overlapping candidates."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from features.box import Box
from flameapp.errors import WeightsError
from flameapp.resources import WEIGHTS

SIDE = 320
STRIDE = 32
PADDING = 114
NMS_IOU = 0.45

Network = Callable[[np.ndarray], np.ndarray]  # (batch, RGB, height, width) to (batch, candidates, cx cy w h logit)


class Detection(NamedTuple):
    box: Box
    confidence: float


class Detector:
    """Holds no state between pictures, so several threads may call it at once."""

    def __init__(self, network: Network) -> None:
        self._network = network

    def detect(self, bgr: np.ndarray, min_confidence: float) -> list[Detection]:
        """The boxes in the picture's own pixels, the most confident first."""
        batch, scale = letterbox(bgr)
        candidates = self._network(batch)[0]
        candidates = candidates[candidates[:, 4] > math.log(min_confidence / (1 - min_confidence))]
        rects = np.hstack([candidates[:, :2] - candidates[:, 2:4] / 2, candidates[:, 2:4]]) / scale
        scores = 1 / (1 + np.exp(-candidates[:, 4]))
        found = []
        for index in cv2.dnn.NMSBoxes(rects.tolist(), scores.tolist(), 0, NMS_IOU):
            x, y, width, height = rects[index].tolist()
            box = Box.between(x, y, x + width, y + height) & Box.of(bgr)
            if box.area:
                found.append(Detection(box, float(scores[index])))
        return found


def letterbox(bgr: np.ndarray) -> tuple[np.ndarray, float]:
    """A batch of one picture as the network takes it, and the scale that was applied."""
    scale = SIDE / max(bgr.shape[:2])
    height, width = (max(1, round(side * scale)) for side in bgr.shape[:2])
    small = cv2.resize(bgr, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    padded = cv2.copyMakeBorder(
        small, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_CONSTANT, value=[PADDING] * 3
    )
    return cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True), scale


def weights_path(weights: str) -> Path:
    """`weights` is the name of shipped weights, or the path of an ONNX file."""
    shipped = WEIGHTS / f"{weights}.onnx"
    path = shipped if shipped.is_file() else Path(weights)
    if not path.is_file():
        raise WeightsError(f"{weights}: no such weights")
    return path


def load_detector(weights: str) -> Detector:
    import onnxruntime  # slow to import, and a profile without a detector never needs it

    path = weights_path(weights)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One thread a call beats one call on all cores, and gives the same numbers on every machine size.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
        session.run(["candidates"], {"image": np.zeros((1, 3, STRIDE, STRIDE), np.float32)})
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise WeightsError(f"{path} is not an ONNX detector exported by flameapp") from error
    return Detector(lambda batch: np.asarray(session.run(["candidates"], {"image": batch})[0]))
