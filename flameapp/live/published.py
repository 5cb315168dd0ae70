"""What the plant link publishes."""

import math
import time
from collections.abc import Collection
from typing import NamedTuple

from flameapp.analysis.alarms import Alarm
from flameapp.analysis.record import Measures, Reason, Record, State
from flameapp.analysis.timeline import STATE_NUMBERS

STALLED_S = 2.0
FEATURES = (
    "flames",
    "confidence",
    "area_px",
    "area_share",
    "growth_px_s",
    "circularity",
    "corners",
    "brightness",
    "flicker_hz",
)


class Published(NamedTuple):
    state: int
    heartbeat: int
    alarms: int  # one bit for each, in the order of `Alarm`
    unacknowledged: int
    features: dict[str, float]


class Bulletin:
    """The analysis posts to it and the servers read it. What has grown old reads as no signal."""

    def __init__(self) -> None:
        self._posted: tuple[float, Record | None, int, int] = (-math.inf, None, 0, 0)

    def post(self, record: Record, active: Collection[Alarm], unacknowledged: Collection[Alarm]) -> None:
        self._posted = time.monotonic(), record, _bits(active), _bits(unacknowledged)

    def read(self) -> Published:
        posted, record, alarms, unacknowledged = self._posted
        heartbeat = int(record.time_s) % 65536 if record else 0
        if record is None or time.monotonic() - posted > STALLED_S:
            record = Record(0, 0, None, State.NO_SIGNAL, Reason.NO_FRAMES, math.nan, Measures(), ())
            alarms |= _bits([Alarm.NO_SIGNAL])
        features = {name: float(getattr(record.measures, name)) for name in FEATURES} | {"stability": record.stability}
        return Published(STATE_NUMBERS[record.state], heartbeat, alarms, unacknowledged, features)


def _bits(alarms: Collection[Alarm]) -> int:
    return sum(1 << bit for bit, alarm in enumerate(Alarm) if alarm in alarms)
