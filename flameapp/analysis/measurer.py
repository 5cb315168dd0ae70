"""Turns each picture into `Measures`. It never knows the state, so new rules can re-judge what it measured."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from features.levels import histogram, quantile
from features.mask import flame_colour, mask_colours
from features.motion import Motion, measure_motion
from features.scene import is_colourless, measure_look
from flameapp.analysis.flames import Masked, describe, mask_box, unite
from flameapp.analysis.history import Recent
from flameapp.analysis.pace import DetectorPace, Scene
from flameapp.analysis.picture import ExposureWatch, Grey, MotionFrames, Stillness, to_grey
from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Flame, Measures, rounded
from flameapp.analysis.regions import DetectorVotes, FlutterMap, Region
from flameapp.analysis.spill import SpillWatch
from flameapp.analysis.trend import TrendWatch
from flameapp.analysis.view import View
from flameapp.detection.detector import Detection

CHURN_MEMORY_S = 0.33
FLUTTER_MEMORY_S = 0.6  # what passes by goes back and forth once, for a quarter of a second
PERSISTENCE_S = 0.75
FAINT_SUPPORT = 0.12
LARGE_SHARE = 0.1
MAX_EXAMINED = 3  # regions whose motion is measured, on a frame with none that convinces


class Candidate(NamedTuple):
    region: Region
    masked: Masked
    motion: Motion
    large: bool

    @property
    def convincing(self) -> bool:
        """Enough of a flame that no other region's motion need be measured."""
        return self.region.support >= 0.25 and self.motion.churn >= 0.03

    @property
    def lively(self) -> bool:
        """Worth measuring even without a confident box."""
        churn, flutter = self.motion
        faintly_boxed = self.region.support >= FAINT_SUPPORT
        return flutter >= 0.04 or (faintly_boxed and churn >= 0.015) or (self.large and churn >= 0.06)

    @property
    def merit(self) -> float:
        """The rules judge the candidate with the most. A lamp's box, which does not churn, yields to a flame's."""
        return self.region.support * min(1, self.motion.churn / 0.03 + 0.3) + min(self.motion.flutter, 0.2)


class Measurer:
    """Measures the frames of one view, in order."""

    def __init__(self, profile: Profile, view: View) -> None:
        self._profile, self.view = profile, view
        shape = view.crop.height, view.crop.width
        self._votes = DetectorVotes(shape, view.allowed)
        self._flutter = FlutterMap(shape)
        self._motion_frames = MotionFrames()
        self._churns, self._flutters = Recent[float](CHURN_MEMORY_S), Recent[float](FLUTTER_MEMORY_S)
        self._lead_areas = Recent[int](PERSISTENCE_S)
        self._stillness: Stillness | None = None
        self._exposure = ExposureWatch()
        self._spill = SpillWatch(view.spill) if view.spill is not None else None
        self._trend = TrendWatch(profile.measure)
        self._pace = DetectorPace(profile.detector.interval_s)
        self._candidates: list[Candidate] = []
        self._counted: list[Masked] = []
        self._all_flames: Masked | None = None

    def wants_a_look(self, time_s: float) -> bool:
        """Whether the scene has changed enough for the detector to look before its next turn."""
        return self._pace.wants_a_look(time_s)

    def measure(
        self, time_s: float, picture: np.ndarray, detections: Sequence[Detection] | None
    ) -> tuple[Measures, tuple[Flame, ...]]:
        """`detections` is None on a frame that the detector skipped."""
        grey, colourless = to_grey(picture), is_colourless(picture)
        stillness = self._stillness = self._stillness or Stillness(time_s, grey)
        stillness.add(time_s, grey, self._all_flames)
        triple = self._motion_frames.add(time_s, grey)
        if detections is not None:
            self._votes.add(time_s, detections)
        if triple and self._profile.detector.enabled and not (stillness.flame_s and self._flutter.region):
            looks = self._looks_like_flame(picture, grey)
            self._flutter.add(time_s, [each.thumbnail for each in triple], looks)

        candidates = self._candidates = self._examine(picture, colourless, triple)
        lead = max(candidates, key=lambda candidate: candidate.merit, default=None)
        counted = self._count(candidates, lead)
        self._counted = [candidate.masked for candidate in counted]
        whole = self._all_flames = unite(self._counted) if counted else None
        described = (describe(c.masked, c.region.confidence, self.view, self._profile) for c in counted)
        flames = tuple(sorted(described, key=lambda flame: -flame.area_px))

        look = measure_look(grey.full, grey.thumbnail)
        exposure = self._exposure.add(time_s, grey, whole)
        values = {
            "picture_level": look.level,
            "picture_detail": look.detail,
            "picture_clipped": look.clipped,
            "picture_blank": look.blank,
            "picture_still_s": stillness.picture_s,
            "exposure_change": exposure,
        }
        if self._spill is not None:
            values["spill_share"] = self._spill.add(time_s, picture, exposure)
        if triple:
            self._churns.add(time_s, lead.motion.churn if lead else 0)
            self._flutters.add(time_s, lead.motion.flutter if lead else 0)
        self._lead_areas.add(time_s, whole.area if whole else lead.masked.area if lead else 0, keep=2)
        if whole is not None:
            values |= self._totals(picture, whole, flames) | {"flame_still_s": stillness.flame_s}
        if lead is not None:
            values |= self._evidence(picture, lead, colourless)
        corners = flames[0].corners if flames else math.nan
        values |= self._trend.add(time_s, values.get("area_px", 0), corners)._asdict()
        support = max((candidate.region.support for candidate in candidates), default=0)
        scene = Scene(grey, whole, lead is not None and lead.lively, support, values["swing"])
        self._pace.add(time_s, scene, looked=detections is not None)
        return rounded(Measures(**values)), flames

    def _examine(self, picture: np.ndarray, colourless: bool, triple: Sequence[Grey] | None) -> list[Candidate]:
        found: list[Candidate] = []

        def examine(region: Region, with_motion: bool) -> None:
            masked = mask_box(picture, region.box, self.view, self._profile, colourless)
            if masked.area:
                motion = Motion(0, 0)
                if triple is None:  # between two measurements of motion, a region keeps its last
                    motion = next((c.motion for c in self._candidates if c.region.box.iou(region.box) > 0.4), motion)
                elif with_motion:
                    motion = measure_motion(triple[0].full, triple[1].full, triple[2].full, region.box)
                found.append(Candidate(region, masked, motion, masked.area >= LARGE_SHARE * self.view.crop.area))

        if not self._profile.detector.enabled:
            if self.view.zone.area:
                examine(Region(self.view.zone, math.nan, math.nan), with_motion=True)
            return found
        for region in self._votes.regions:
            examine(region, len(found) < MAX_EXAMINED and not any(candidate.convincing for candidate in found))
        witness = self._flutter.region
        if witness is not None and not any(candidate.convincing for candidate in found):
            examine(witness, with_motion=True)
        return found

    def _count(self, candidates: list[Candidate], lead: Candidate | None) -> list[Candidate]:
        """The candidates that are measured as flames."""

        def boxed(candidate: Candidate) -> bool:
            region, least = candidate.region, self._profile.detector.confidence
            if region.confidence >= least or not region.support < least:
                return True
            return region.support >= FAINT_SUPPORT and any(region.box.iou(m.box) > 0.3 for m in self._counted)

        counted = [candidate for candidate in candidates if boxed(candidate)]
        if lead is not None and not boxed(lead) and lead.lively:
            counted = [lead, *(other for other in counted if other.region.box.overlap(lead.region.box) < 0.5)]
        return counted

    def _looks_like_flame(self, picture: np.ndarray, grey: Grey) -> np.ndarray:
        """On the thumbnail: among the brightest pixels, and where a flame may be."""
        size = grey.thumbnail.shape[::-1]
        peak = quantile(histogram(grey.thumbnail, 2), 0.998)
        bright: np.ndarray = cv2.threshold(grey.thumbnail, 0.55 * peak, 255, cv2.THRESH_BINARY)[1]
        if self.view.allowed is not None:
            bright &= cv2.resize(self.view.allowed, size, interpolation=cv2.INTER_NEAREST)
        return bright

    def _totals(self, picture: np.ndarray, whole: Masked, flames: Sequence[Flame]) -> dict[str, float]:
        red, clipped, brightness = mask_colours(picture[whole.box.slices], whole.mask)
        pixel = math.prod(self.view.scale)
        largest = flames[0]._asdict()
        return largest | {
            "flames": len(flames),
            "confidence": max((f.confidence for f in flames if not math.isnan(f.confidence)), default=math.nan),
            "area_px": whole.area * pixel,
            "area_share": whole.area / self.view.crop.area,
            "red_area_px": red * pixel,
            "saturated_share": clipped / whole.area,
            "brightness": brightness,
        }

    def _evidence(self, picture: np.ndarray, lead: Candidate, colourless: bool) -> dict[str, float]:
        values = {"support": lead.region.support}
        if not colourless:
            box, mask, _ = lead.masked
            step = max(1, round(box.area**0.5 / 60))
            sample, where = (np.ascontiguousarray(image[::step, ::step]) for image in (picture[box.slices], mask))
            with_fringe = cv2.dilate(where, np.ones((3, 3), np.uint8))  # a clipped flame keeps its colour only there
            values["colour"] = flame_colour(sample, with_fringe, self._profile.mask.hues)
        if self._churns.values:
            values["churn"] = median(self._churns.values)
            values["flutter"] = median(self._flutters.values)
            values["persistence"] = min(self._lead_areas.values) / max(self._lead_areas.values)
        return values
