"""How often the detector looks: it is the dearest step, and a calm scene gives it nothing new."""

import math

import numpy as np

from features.scene import changed_share
from flameapp.analysis.flames import Masked
from flameapp.analysis.history import SLACK_S
from flameapp.analysis.picture import Grey

CALM_SUPPORT = 0.55
CALM_SWING = 0.1  # nearer the limit of stable burning, a stale box could tip the state
CALM_AREA_CHANGE = 0.15
CALM_PICTURE_CHANGE = 0.001, 0.15  # the share that may change without a flame, and around one
CHANGE_LEVELS = 30


class DetectorPace:
    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self._looked_s, self._area, self._thumbnail = -math.inf, 0, np.empty(0)
        self._calm = False

    def add(self, time_s: float, grey: Grey, flame: Masked | None, support: float, swing: float, looked: bool) -> None:
        area = flame.area if flame else 0
        if looked or not self._thumbnail.size:
            self._looked_s, self._area, self._thumbnail = time_s, area, grey.thumbnail
        around = grey.outside(flame, grey.thumbnail).view(np.uint8)
        changed = changed_share(self._thumbnail, grey.thumbnail, CHANGE_LEVELS, around)
        self._calm = (
            changed <= CALM_PICTURE_CHANGE[flame is not None]
            and abs(area - self._area) <= CALM_AREA_CHANGE * self._area
            and (flame is None or (support >= CALM_SUPPORT and swing <= CALM_SWING))
        )

    def wants_a_look(self, time_s: float) -> bool:
        return not self._interval_s or (not self._calm and time_s - self._looked_s + SLACK_S >= self._interval_s)
