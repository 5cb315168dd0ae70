"""The table of heats: what was found, as the user has corrected it, with each one's figures."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np

from flameapp.analysis.alarms import Alarm, Event, Happening
from flameapp.analysis.blows import Burn
from flameapp.analysis.record import State
from flameapp.analysis.timeline import STATE_NUMBERS, Timeline

Kind = Literal["heat", "charging", "tapping", "flame"]


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    kind: Kind = "heat"
    number: str = ""
    note: str = ""
    reblows: int = 0
    follows: bool = True  # its ends are as they were found, so a heat that is still burning goes on growing

    def overlaps(self, other: "Span") -> bool:
        return self.start_s <= other.end_s and other.start_s <= self.end_s


@dataclass(frozen=True)
class Edits:
    """Only what the user changed, laid over whatever the rules find."""

    spans: tuple[Span, ...] = ()

    def over(self, burns: Sequence[Burn]) -> list[Span]:
        found = [Span(b.start_s, b.end_s, "heat" if b.is_heat else "flame", reblows=b.reblows) for b in burns]
        own = []
        for span in self.spans:
            same = [other for other in found if other.overlaps(span)]
            if span.follows and len(same) == 1 and sum(map(same[0].overlaps, self.spans)) == 1:
                span = replace(span, start_s=same[0].start_s, end_s=same[0].end_s, reblows=same[0].reblows)
            own.append(span)
        untouched = [span for span in found if not any(map(span.overlaps, own))]
        return sorted([*own, *untouched], key=lambda span: span.start_s)

    def put(self, *spans: Span) -> "Edits":
        """These take the place of all that they overlap."""
        return Edits((*(old for old in self.spans if not any(map(old.overlaps, spans))), *spans))

    def merge(self, spans: Sequence[Span]) -> "Edits":
        kind: Kind = "heat" if any(span.kind == "heat" for span in spans) else spans[0].kind
        number, note = (
            "; ".join(dict.fromkeys(filter(None, texts)))
            for texts in zip(*((s.number, s.note) for s in spans), strict=True)
        )
        reblows = sum(span.reblows for span in spans)
        return self.put(Span(spans[0].start_s, spans[-1].end_s, kind, number, note, reblows, follows=False))

    def split(self, span: Span, time_s: float) -> "Edits":
        first = replace(span, end_s=time_s - 1e-4, reblows=0, follows=False)
        return self.put(first, Span(time_s, span.end_s, span.kind, follows=False))


class Figures(NamedTuple):
    """One row of the table. The fields are its columns."""

    kind: Kind
    number: str
    start_s: float
    start: datetime | None
    length_s: float
    time_to_stable_s: float
    stable_share: float
    flare_ups: int
    reblows: int
    mean_area_px: float
    peak_area_px: float
    mean_flicker_hz: float
    note: str


def rows_of(timeline: Timeline, span: Span) -> slice:
    times = timeline.column("time_s")
    return slice(int(times.searchsorted(span.start_s - 1e-6)), int(times.searchsorted(span.end_s + 1e-6)))


def figures(timeline: Timeline, events: Sequence[Event], span: Span) -> Figures:
    rows = rows_of(timeline, span)
    times, states, areas, flickers = (
        timeline.column(name)[rows] for name in ("time_s", "state", "area_px", "flicker_hz")
    )
    weights = np.diff(times, append=times[-1:] + 1e-6)  # by time, since frames may have been dropped
    stable, burning = states == STATE_NUMBERS[State.STABLE_BURNING], states >= STATE_NUMBERS[State.FLAME]

    def mean(values: np.ndarray) -> float:
        known = burning & ~np.isnan(values)
        return float(np.average(values[known], weights=weights[known])) if weights[known].any() else math.nan

    flare_ups = (e for e in events if (e.what, e.alarm) == (Happening.RAISED, Alarm.FLARE_UP))
    return Figures(
        span.kind,
        span.number,
        span.start_s,
        timeline[rows.start].timestamp if len(times) else None,
        span.end_s - span.start_s,
        float(times[stable.argmax()] - span.start_s) if stable.any() else math.nan,
        mean(stable.astype(float)),
        sum(span.start_s <= event.time_s <= span.end_s for event in flare_ups),
        span.reblows,
        mean(areas),
        float(np.fmax.reduce(areas[burning], initial=math.nan)),
        mean(flickers),
        span.note,
    )
