"""What the analysis says of one frame. A number that does not exist is NaN."""

from datetime import datetime
from enum import StrEnum
from math import nan
from typing import NamedTuple

from flameapp.sources.frame import Landmark


class State(StrEnum):
    """In the order of their numbers on the plant link."""

    NO_SIGNAL = "no_signal"
    NO_FLAME = "no_flame"
    FLAME = "flame"
    STABLE_BURNING = "stable_burning"

    @property
    def burning(self) -> bool:
        return self is State.FLAME or self is State.STABLE_BURNING


class Reason(StrEnum):
    """The rule that decided."""

    NO_FRAMES = "no_frames"
    BLANK = "blank"
    FROZEN = "frozen"
    OBSCURED = "obscured"

    NOTHING_FOUND = "nothing_found"
    NOT_CHURNING = "not_churning"
    WRONG_COLOUR = "wrong_colour"
    PASSING = "passing"
    WEAK_EVIDENCE = "weak_evidence"
    CONFIRMING = "confirming"

    STILL_IMAGE = "still_image"
    SETTLING = "settling"
    SURGING = "surging"
    DIPPING = "dipping"
    FADING = "fading"
    WHITE_OUT = "white_out"
    EXPOSURE_CHANGE = "exposure_change"
    SPILLING = "spilling"

    STEADY = "steady"

    TOO_ROUND = "too_round"
    NOT_GROWING = "not_growing"
    FEW_CORNERS = "few_corners"
    CORNERS_CHANGING = "corners_changing"
    CORNERS_STEADY = "corners_steady"

    UNSTATED = ""  # in a CSV whose reason column was taken out


class Flame(NamedTuple):
    """One box, and what is inside it, in the upright source's pixels."""

    x: int
    y: int
    width: int
    height: int
    confidence: float
    area_px: float
    perimeter_px: float
    circularity: float
    corners: float


class Measures(NamedTuple):
    """All that is measured on a frame, and all that the rules read. The fields are CSV columns."""

    flames: float = 0
    confidence: float = nan
    x: float = nan
    y: float = nan
    width: float = nan
    height: float = nan
    area_px: float = nan
    red_area_px: float = nan
    saturated_share: float = nan
    perimeter_px: float = nan
    circularity: float = nan
    corners: float = nan
    growth_px_s: float = nan
    growth_rate: float = nan
    brightness: float = nan
    flicker_hz: float = nan

    area_share: float = nan
    support: float = nan
    colour: float = nan
    churn: float = nan
    flutter: float = nan
    persistence: float = nan
    swing: float = nan
    dip: float = nan
    corner_change: float = nan
    spill_share: float = nan
    bare_heads: float = nan

    picture_level: float = nan
    picture_detail: float = nan
    picture_clipped: float = nan
    picture_blank: float = nan
    picture_still_s: float = nan
    flame_still_s: float = nan
    exposure_change: float = nan


DECIMALS = dict.fromkeys(Measures._fields, 3) | {
    **dict.fromkeys(("flames", "x", "y", "width", "height", "area_px", "red_area_px", "corners"), 0),
    **dict.fromkeys(("picture_level", "picture_detail", "picture_blank", "bare_heads"), 0),
    **dict.fromkeys(("perimeter_px", "growth_px_s", "brightness"), 1),
    **dict.fromkeys(("flicker_hz", "corner_change", "picture_still_s", "flame_still_s", "exposure_change"), 2),
    **dict.fromkeys(("growth_rate", "churn", "flutter", "spill_share"), 4),
    "area_share": 6,
}


def rounded(measures: Measures) -> Measures:
    """As the CSV holds them, so that rules give the same states on a stored result."""
    return Measures._make(
        [round(float(value), places) for value, places in zip(measures, DECIMALS.values(), strict=True)]
    )


class Verdict(NamedTuple):
    state: State
    reason: Reason
    stability: float = nan  # from 0 to 1; 0.5 is the limit of stable burning


class Record(NamedTuple):
    frame: int
    time_s: float
    timestamp: datetime | None
    state: State
    reason: Reason
    stability: float
    measures: Measures
    flames: tuple[Flame, ...]  # the largest first
    landmark: Landmark | None = None  # lets a player find the frame again
