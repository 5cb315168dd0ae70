"""Times for frames whose timestamps start anywhere, jump or are missing."""

MAX_JUMP_S = 3600.0  # a longer step forward is a reset clock, not a gap in the recording


class FrameClock:
    """Counts from 0 and always moves forward."""

    def __init__(self, interval_s: float) -> None:
        self.interval_s = interval_s  # between the last two frames
        self._origin: float | None = None
        self._last: float | None = None

    def tick(self, stamp_s: float | None) -> float:
        expected = 0.0 if self._last is None else self._last + self.interval_s
        time_s = expected
        if stamp_s is not None:
            if self._origin is None or not -1 < stamp_s - self._origin - (self._last or 0) < MAX_JUMP_S:
                self._origin = stamp_s - expected
            time_s = stamp_s - self._origin
            if self._last is not None:
                if time_s > self._last:
                    self.interval_s = min(1.0, time_s - self._last)
                else:  # a repeated or slightly early stamp: squeeze the frame in, and leave the later ones right
                    time_s = self._last + 0.001
        self._last = time_s
        return round(time_s, 6)
