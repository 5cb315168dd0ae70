"""Labelled images from a YOLO folder."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Corners = NDArray[np.float32]  # one (left, top, right, bottom) a row, in pixels


@dataclass(frozen=True)
class Example:
    path: Path
    shares: NDArray[np.float32]  # one (centre x, centre y, width, height) a row, as shares of the image

    def load(self) -> tuple[np.ndarray, Corners]:
        """The BGR image and its boxes."""
        image = cv2.imdecode(np.fromfile(self.path, np.uint8), cv2.IMREAD_COLOR)
        if image is None:
            raise ValueError(f"{self.path} is not an image")
        centre, size = self.shares[:, :2], self.shares[:, 2:]
        corners = np.hstack([centre - size / 2, centre + size / 2]) * np.tile(image.shape[1::-1], 2)
        return image, corners.astype(np.float32)


def read_split(root: Path, split: str) -> list[Example]:
    """An image without a label file has no flame."""
    examples = []
    for path in sorted((root / "images" / split).iterdir()):
        label = root / "labels" / split / f"{path.stem}.txt"
        numbers = label.read_text(encoding="utf-8-sig").split() if label.exists() else []
        examples.append(Example(path, np.array(numbers, np.float32).reshape(-1, 5)[:, 1:]))
    return examples
