"""The file beside a CSV: what made the result, and each flame's box. One JSON value a line."""

import hashlib
import json
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.detection.detector import weights_path

FORMAT = 1


def companion_of(csv: Path) -> Path:
    return csv.with_name(f"{csv.stem}.flameapp.jsonl")


@dataclass(frozen=True)
class Origin:
    """What a result was made from."""

    name: str
    paths: tuple[Path, ...]  # none for a live feed
    profile: Profile
    detect_every: int | None = None
    fps: float | None = None

    def header(self) -> dict[str, Any]:
        detector = self.profile.detector
        digest = hashlib.sha256(weights_path(detector.weights).read_bytes()).hexdigest() if detector.enabled else None
        return {
            "format": FORMAT,
            "flameapp": version("flameapp"),
            "source": self.name,
            "paths": [str(path.absolute()) for path in self.paths],
            "weights_sha256": digest,
            "detect_every": self.detect_every,
            "fps": self.fps,
            "profile": self.profile.model_dump(mode="json"),
        }


def json_line(value: object) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def companion_line(record: Record) -> str:
    """`[frame, flames, landmark]`, or nothing for a frame that has neither."""
    if not record.flames and record.landmark is None:
        return ""
    flames = [[*flame[:4], *map(float, flame[4:])] for flame in record.flames]
    return json_line([record.frame, flames, record.landmark]).replace("NaN", "null")
