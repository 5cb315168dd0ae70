"""Where playback is, and where it is going. Knows nothing of Qt."""

import time

from flameapp.analysis.profile import Profile
from flameapp.gui.fetcher import Fetcher, Request
from flameapp.gui.file_session import FileSession
from flameapp.gui.shown import Canvas, Shown


class Player:
    def __init__(self, session: FileSession, start_s: float = 0.0, playing: bool = True) -> None:
        self.session = session
        self.playing = playing
        self.speed = 1.0
        self.position_s = start_s  # may lie past what is analysed; the picture then follows the analysis up to it
        self._fetcher = Fetcher()
        self._asked: object = None
        self._jump = False
        self._ticked = time.monotonic()

    @property
    def waiting(self) -> bool:
        """Whether the place that was sought is still to be analysed."""
        times = self.session.timeline.column("time_s")
        return not self.session.finished and (not len(times) or self.position_s > times[-1] + 1)

    def tick(self, canvas: Canvas, preview: Profile | None = None) -> Shown | None:
        """Moves on by the time since the last call, and gives the newest frame that is ready.

        The masks are drawn by the `preview` profile, if there is one.
        """
        session = self.session
        finished, timeline = session.finished, session.timeline
        now = time.monotonic()
        elapsed, self._ticked = min(0.25, now - self._ticked), now
        if not len(timeline):
            return None
        first_s, last_s = timeline.column("time_s")[[0, -1]].tolist()
        self.position_s = max(first_s, self.position_s)
        if self.playing and self._fetcher.shown is not None and self.position_s < last_s:
            self.position_s = min(last_s, self.position_s + elapsed * self.speed)
        if finished and self.position_s >= last_s:
            self.position_s, self.playing = last_s, False
        row = timeline.row_at(self.position_s)
        profile = preview or session.review.profile
        wanted = row, timeline, canvas, id(profile), session.origin
        if wanted != self._asked and (self._fetcher.idle or not self.waiting):
            self._asked = wanted
            request = Request(session.source, timeline.landmarks, timeline[row], profile, canvas)
            self._fetcher.ask(request, self._jump)
            self._jump = False
        return self._fetcher.shown

    def seek(self, time_s: float, dragging: bool = False) -> None:
        """While `dragging`, each frame under way is finished, so that the picture keeps moving."""
        self.position_s = min(max(0.0, time_s), self.session.span[1])
        self._jump = not dragging

    def step(self, frames: int) -> None:
        self.pause()
        times = self.session.timeline.column("time_s")
        if len(times):
            row = self.session.timeline.row_at(self.position_s) + frames
            self.seek(float(times[min(max(0, row), len(times) - 1)]))

    def pause(self) -> None:
        self.playing = False

    def toggle(self) -> None:
        if not self.playing and self.session.finished and self.position_s >= self.session.span[1]:
            self.seek(0)
        self.playing = not self.playing

    def close(self) -> None:
        self._fetcher.close()
