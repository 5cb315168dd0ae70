"""A live feed in the window. Knows nothing of Qt."""

import threading
from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.gui.fetcher import Fetcher, Request
from flameapp.gui.session import Session
from flameapp.gui.shown import Canvas, Shown
from flameapp.live.monitor import Monitor, Notice
from flameapp.outputs.companion import Origin
from flameapp.outputs.heat_files import edits_of
from flameapp.sources.frame import Frame
from flameapp.sources.live import LiveFeed

# The plots and the table of heats keep a bounded history; the logs keep everything.
MAX_ROWS, FULL_ROWS, THIN_ROWS = 65_000, 15_000, 43_000
MAX_NOTICES = 500


class LiveSession(Session):
    def __init__(self, feed: LiveFeed, profile: Profile, folder: Path) -> None:
        super().__init__(Origin(feed.name, (), profile))
        self.monitor = Monitor(feed, profile, folder, self._take, self._note)
        self.review.blows = self.monitor.alarms.blows
        self.notices: deque[Notice] = deque(maxlen=MAX_NOTICES)
        self._latest: tuple[Frame, Record] | None = None
        self._asked: object = None
        self._fetcher = Fetcher()
        self._thread = threading.Thread(target=self._see_through, args=(self.monitor.run,), name="monitor")
        self._thread.start()

    def tick(self, canvas: Canvas, preview: Profile | None = None) -> Shown | None:
        if (latest := self._latest) is not None and latest is not self._asked:
            self._asked = latest
            self._fetcher.ask(Request(None, (), latest[1], preview or self.origin.profile, canvas, latest[0]), False)
        return self._fetcher.shown

    def use(self, profile: Profile) -> bool:
        self.monitor.use(profile)
        return True

    def close(self) -> None:
        self.monitor.feed.stop()
        self._thread.join()
        self._fetcher.close()

    def _take(self, frame: Frame, record: Record) -> None:
        self._latest = frame, record
        if self.origin.profile is not self.monitor.profile:
            self.review.profile = self.monitor.profile
            self.origin = replace(self.origin, profile=self.monitor.profile)
        if (csv := self.monitor.log.csv) is not None:
            self.edits_file = edits_of(csv)
        if len(timeline := self.timeline) >= MAX_ROWS:
            old = timeline.column("time_s")[:-FULL_ROWS]
            each_second = np.flatnonzero(np.diff(old.astype(int), prepend=-1))[-THIN_ROWS:]
            self.review.timeline = timeline.thinned(np.concatenate([each_second, np.arange(len(old), len(timeline))]))
            self.review.events = [event for event in self.review.events if event.time_s >= old[each_second[0]]]
            self.review.blows.burns = [burn for burn in self.review.blows.burns if burn.end_s >= old[each_second[0]]]
        self.timeline.append(record._replace(flames=()))

    def _note(self, notice: Notice) -> None:
        self.notices.append(notice)
        self.review.events.append(notice.event)
