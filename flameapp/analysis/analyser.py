"""The one path from a frame to its record, for files and live feeds alike."""

import math
from concurrent.futures import Future
from datetime import datetime
from typing import NamedTuple

import cv2
import numpy as np

from features.scene import is_colourless
from flameapp.analysis.measurer import Measurer
from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Flame, Measures, Record
from flameapp.analysis.regions import MIN_VOTE
from flameapp.analysis.rules import judge_for
from flameapp.analysis.safety import SafetyWatch
from flameapp.analysis.view import View, view_of
from flameapp.detection.detector import Detection, load_detector
from flameapp.sources.frame import Frame, Landmark


class Due(NamedTuple):
    flames: bool
    heads: bool


class Prepared(NamedTuple):
    """A frame cut down to what is measured; the full picture is let go."""

    frame: int
    time_s: float
    timestamp: datetime | None
    landmark: Landmark | None
    view: View | None = None
    picture: np.ndarray | None = None
    detections: list[Detection] | None = None
    bare_heads: int | None = None


class Analyser:
    """`due` and `finish` take the frames in order. `prepare` and `detect` may run on any thread."""

    def __init__(self, profile: Profile, detect_every: int | None = None, still: bool = False) -> None:
        self.profile = profile
        self._detector = load_detector(profile.detector.weights) if profile.detector.enabled else None
        names = self._detector.names if self._detector else ()
        self._flame_labels = [n for n, name in enumerate(names) if name.lower() in ("flame", "fire")] or range(
            len(names)
        )
        self._detect_every = detect_every
        self._last_slot: tuple[int, tuple[int, int]] | None = None
        self._safety = SafetyWatch(profile.safety) if profile.safety.enabled else None
        self._half_second, self._bare_heads = -1, math.nan
        self._measurer: Measurer | None = None
        self._judge = judge_for(profile.rules, still)
        self._last_s, self._interval_s = -math.inf, math.inf

    def due(self, frame: Frame) -> Due:
        """Whether the detector looks at this frame whatever it shows. `finish` adds looks while the scene changes."""
        every = self._detect_every
        turn = frame.index // every if every else int(frame.time_s / self.profile.detector.calm_interval_s + 0.01)
        last, self._last_slot = self._last_slot, (turn, frame.size)
        last_half, self._half_second = self._half_second, int(2 * frame.time_s)
        return Due(self._last_slot != last, self._half_second != last_half)

    def prepare(self, frame: Frame, due: Due) -> Prepared:
        stamps = frame.index, frame.time_s, frame.timestamp, frame.landmark
        if frame.picture is None:
            return Prepared(*stamps)
        view = view_of(frame.size, self.profile.zones)
        picture = view.picture(frame)
        heads = self._safety.count(frame) if self._safety and due.heads else None
        return Prepared(*stamps, view, picture, self.detect(picture) if due.flames else None, heads)

    def detect(self, picture: np.ndarray) -> list[Detection]:
        if self._detector is None:
            return []
        if is_colourless(picture):  # or a recorder's red lettering would outshine a grey flame
            picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        found = self._detector.detect(picture, min(MIN_VOTE, self.profile.detector.confidence))
        return [detection for detection in found if detection.label in self._flame_labels]

    def expects_a_look(self, time_s: float) -> bool:
        """Whether `finish` would add a look at this time, if nothing changed until then."""
        return not self._detect_every and self._measurer is not None and self._measurer.wants_a_look(time_s)

    def finish(self, prepared: Prepared, early: Future[list[Detection]] | None = None) -> Record:
        """`early` is a look at this frame that was begun in case it is wanted."""
        index, time_s, timestamp, landmark, view, picture, detections, bare_heads = prepared
        measures = Measures()
        flames: tuple[Flame, ...] = ()
        interval_s = time_s - self._last_s
        if view is None or picture is None:
            self._measurer = None
        else:
            after_gap = interval_s > max(2.0, 5 * self._interval_s)
            if self._measurer is None or self._measurer.view.source_size != view.source_size or after_gap:
                self._measurer = Measurer(self.profile, view)
            if detections is None and self.expects_a_look(time_s):
                detections = early.result() if early else self.detect(picture)
            measures, flames = self._measurer.measure(time_s, picture, detections)
            if self._safety is not None:
                self._bare_heads = self._bare_heads if bare_heads is None else bare_heads
                measures = measures._replace(bare_heads=self._bare_heads)
        self._last_s, self._interval_s = time_s, interval_s
        return Record(index, time_s, timestamp, *self._judge(time_s, measures), measures, flames, landmark)

    def use_rules(self, profile: Profile) -> None:
        """For a profile that measures like the present one. A live feed goes on without forgetting the flame."""
        self.profile = profile
        self._judge = judge_for(profile.rules, earlier=self._judge)

    def __call__(self, frame: Frame) -> Record:
        return self.finish(self.prepare(frame, self.due(frame)))
