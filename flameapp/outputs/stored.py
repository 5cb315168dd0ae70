"""Reads a saved result back: its CSV, its companion and its events."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path

import numpy as np

from flameapp.analysis.profile import Profile
from flameapp.analysis.profile_file import parse_profile
from flameapp.analysis.record import Flame, Measures
from flameapp.analysis.review import Review
from flameapp.analysis.timeline import Timeline
from flameapp.errors import DataError, SourceError
from flameapp.outputs.companion import FORMAT, Origin, companion_of
from flameapp.outputs.events import events_of, read_events
from flameapp.outputs.sheet import read_sheet
from flameapp.sources.base import Recording
from flameapp.sources.frame import Landmark
from flameapp.sources.opening import VIDEO_SUFFIXES, open_recording

_CHUNK = 1024  # lines


@dataclass(frozen=True)
class Stored:
    origin: Origin  # its paths are those that are at hand
    review: Review
    can_rejudge: bool  # it has every measurement, and the profile that made them

    def open_video(self) -> Recording | None:
        with suppress(SourceError):
            return open_recording(self.origin.paths, self.origin.fps) if self.origin.paths else None
        return None


def read_result(csv: Path, on_rows: Callable[[int], None] = lambda rows: None) -> Stored:
    origin, boxes, landmarks = _read_companion(companion_of(csv))
    header, columns = read_sheet(csv, origin.start if origin else None, on_rows)
    can_rejudge = origin is not None and set(Measures._fields) <= set(header)
    origin = origin or Origin(csv.name, (), Profile(name="unknown"))
    timeline = Timeline.of(columns, boxes, sorted({*origin.landmarks, *landmarks}, key=lambda mark: mark.frame))
    review = Review(origin.profile, timeline, judge=False)
    if events_of(csv).is_file():  # what really happened, oxygen signal and all
        review.events = read_events(events_of(csv))
    return Stored(replace(origin, paths=_at_hand(csv, origin.paths)), review, can_rejudge)


def _read_companion(path: Path) -> tuple[Origin | None, np.ndarray, list[Landmark]]:
    """Each row of the array is a frame's number and one of its flames."""
    chunks, landmarks = [np.empty((0, 1 + len(Flame._fields)))], list[Landmark]()
    if not path.is_file():
        return None, chunks[0], landmarks
    try:
        with path.open(encoding="utf-8-sig") as file:
            header = json.loads(file.readline())
            if header["format"] != FORMAT:
                raise DataError(f"{path} has format {header['format']}, and this version of flameapp reads {FORMAT}")
            whole = (line for line in file if line.startswith("[") and line.endswith("\n"))  # a kill leaves half a line
            while lines := json.loads(f"[{','.join(islice(whole, _CHUNK))}]"):
                if boxes := [[frame, *flame] for frame, flames, _ in lines for flame in flames]:
                    chunks.append(np.array(boxes, float))
                landmarks += [_landmark(*mark) for _, _, mark in lines if mark is not None]
        all_boxes = np.concatenate(chunks)
        if not (np.abs(all_boxes[:, :5]) <= 2**40).all():
            raise ValueError("a box has no place")
        start = header["start"] and datetime.fromisoformat(header["start"])
        profile = parse_profile(header["profile"], str(path))
        earlier = tuple(_landmark(*mark) for mark in header["landmarks"])
        paths = tuple(map(Path, header["paths"]))
        settings = profile, header["detect_every"], header["fps"], start
        return Origin(str(header["source"]), paths, *settings, header, earlier), all_boxes, landmarks
    except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise DataError(f"{path} is damaged; move it away to open the CSV without its boxes") from error


def _landmark(frame: int, position: int, ticks: int | None, part: int) -> Landmark:
    return Landmark(int(frame), int(position), None if ticks is None else int(ticks), int(part))


def _at_hand(csv: Path, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """Where they were, or else beside the CSV, as after both were copied to another machine."""
    beside = tuple(csv.with_name(re.split(r"[/\\]", str(path))[-1] or "?") for path in paths)
    namesakes = ((csv.with_suffix(suffix),) for suffix in sorted(VIDEO_SUFFIXES))
    return next((found for found in (paths, beside, *namesakes) if found and all(p.exists() for p in found)), ())
