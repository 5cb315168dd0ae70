"""Watches one live feed. The window and `flameapp monitor` both run this."""

import queue
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import cv2

from flameapp.analysis.alarms import Alarm, AlarmWatch, Event, Happening
from flameapp.analysis.analyser import Analyser
from flameapp.analysis.history import Held
from flameapp.analysis.profile import Profile
from flameapp.analysis.profile_file import differences
from flameapp.analysis.record import Reason, Record
from flameapp.errors import FlameappError, OutputError
from flameapp.files import unused, write_whole
from flameapp.live.link import PlantLink
from flameapp.live.log import LiveLog, file_stem
from flameapp.live.recorder import Recorder
from flameapp.live.sound import Horn
from flameapp.outputs.companion import Origin
from flameapp.sources.frame import Frame
from flameapp.sources.live import LiveFeed

DEAD_PICTURE_S = 10.0  # then the feed is opened again
_RECORDING = "recording"
_WITHOUT_CLIP = (Alarm.STORAGE, Alarm.OXYGEN_UNREAD)  # the picture has nothing to say of these


class Notice(NamedTuple):
    event: Event
    timestamp: datetime
    clip: Path | None = None


class Monitor:
    """`run` does the work. The other public methods may be called from any thread, and act at the next frame."""

    def __init__(
        self,
        feed: LiveFeed,
        profile: Profile,
        folder: Path,
        on_record: Callable[[Frame, Record], None] = lambda frame, record: None,
        on_notice: Callable[[Notice], None] = lambda notice: None,
    ) -> None:
        self.feed, self.profile, self.folder = feed, profile, folder
        self.alarms = AlarmWatch(profile)
        self.unacknowledged: frozenset[Alarm] = frozenset()
        self.recording = False
        self._on_record, self._on_notice = on_record, on_notice
        self._orders: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._status, self._dead, self._horn = "", Held(), Horn()

    def run(self, duration_s: float | None = None) -> None:
        """Until the feed is stopped, or Ctrl-C. Raises an error at the end if rows had to be given up."""
        cv2.setNumThreads(1)
        self._analyser = Analyser(self.profile)
        self._link = PlantLink(self.profile.link)
        self._frame = Frame(0, 0.0, None, datetime.now().astimezone())
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            stack.callback(lambda: self._link.close())
            stack.callback(self._horn.stop)
            self.log = stack.enter_context(closing(LiveLog(self.folder, Origin(self.feed.name, (), self.profile))))
            self._recorder = stack.enter_context(
                closing(Recorder(self.folder / "clips", self.feed.name, self.profile.log))
            )
            self._tell(Happening.STARTED, f"{self.feed.name}, profile {self.profile.name}")
            stack.callback(lambda: self._tell(Happening.STOPPED, f"{self.feed.dropped} frames dropped"))
            for frame in stack.enter_context(closing(self.feed.frames())):
                if duration_s is not None and frame.time_s >= duration_s:
                    break
                self._take(frame)
        if self.log.lost:
            raise OutputError(
                f"{self.log.lost} rows could not be logged: {self.log.fault or 'the disk failed for too long'}"
            )
        if self.feed.fault is not None:
            raise self.feed.fault

    def acknowledge(self) -> None:
        self._orders.put(self._acknowledge)

    def use(self, profile: Profile) -> None:
        self._orders.put(lambda: self._use(profile))

    def record(self, on: bool) -> None:
        self._orders.put(lambda: self._record(on))

    def snapshot(self) -> None:
        self._orders.put(self._snapshot)

    def _take(self, frame: Frame) -> None:
        self._frame = frame
        while not self._orders.empty():
            try:
                self._orders.get()()
            except FlameappError as error:
                self._tell(Happening.FAILED, str(error))
        record = self._analyser(frame)
        time_s = record.time_s
        events = self.alarms.add(time_s, record.state, record.reason, record.measures, self._link.oxygen)
        clip_fault, self._recorder.fault = self._recorder.fault, None
        self.recording &= clip_fault is None
        for alarm, fault in (
            (Alarm.STORAGE, self.log.fault or clip_fault),
            (Alarm.OXYGEN_UNREAD, self._link.oxygen_fault),
        ):
            if fault is not None:
                events += self.alarms.report(time_s, alarm, fault)
        self.unacknowledged |= {event.alarm for event in events if event.what is Happening.RAISED and event.alarm}
        self._link.bulletin.post(record, self.alarms.active, self.unacknowledged)
        self.log.add(record, self.feed.dropped, time.monotonic() - self.feed.arrived)
        self._on_record(frame, record)
        self._recorder.add(frame)
        for event in events:
            self._announce(event, self._clip_for(event))
        if self.unacknowledged and self.profile.alarms.sound:
            self._horn.sound()
        if self.feed.status != self._status:
            self._status = self.feed.status
            self._tell(Happening.FEED, self._status)
        if self._dead(time_s, record.reason in (Reason.BLANK, Reason.FROZEN)) >= DEAD_PICTURE_S:
            self._dead = Held()
            self.feed.reconnect()

    @property
    def _now(self) -> datetime:
        assert self._frame.timestamp is not None
        return self._frame.timestamp

    def _tell(self, what: Happening, detail: str = "", alarm: Alarm | None = None, clip: Path | None = None) -> None:
        self._announce(Event(self._frame.time_s, what, alarm, detail), clip)

    def _announce(self, event: Event, clip: Path | None) -> None:
        notice = Notice(event, self._now - timedelta(seconds=self._frame.time_s - event.time_s), clip)
        self.log.note(*notice)
        self._on_notice(notice)

    def _clip_for(self, event: Event) -> Path | None:
        if event.alarm is None or event.alarm in _WITHOUT_CLIP:
            return None
        if event.what is Happening.RAISED and self.profile.log.clips:
            return self._recorder.begin(event.alarm, event.time_s, self._now)
        self._recorder.end(event.alarm)
        return None

    def _acknowledge(self) -> None:
        waiting, self.unacknowledged = self.unacknowledged, frozenset()
        for alarm in sorted(waiting):
            self._tell(Happening.ACKNOWLEDGED, alarm=alarm)

    def _use(self, profile: Profile) -> None:
        if profile == self.profile:
            return
        analyser = self._analyser if profile.measures_like(self.profile) else Analyser(profile)
        if profile.link != self._link.settings:
            self._link.close()
            try:
                self._link = PlantLink(profile.link)
            except FlameappError:
                self._link = PlantLink(self.profile.link)
                raise
        analyser.use_rules(profile)
        self._tell(Happening.PROFILE_CHANGED, "; ".join([profile.name, *differences(self.profile, profile)]))
        self._analyser, self.profile, self._recorder.settings = analyser, profile, profile.log
        self.alarms.use(profile)
        self.log.use(profile)

    def _record(self, on: bool) -> None:
        path = self._recorder.begin(_RECORDING, self._frame.time_s, self._now, by_user=True) if on else None
        self.recording = path is not None
        if path is not None:
            self._tell(Happening.SAVED, _RECORDING, clip=path)
        elif on:
            raise OutputError("there is no picture to record")
        else:
            self._recorder.end(_RECORDING)

    def _snapshot(self) -> None:
        if self._frame.picture is None:
            raise OutputError("there is no picture to save")
        path = unused(self._recorder.folder / f"{file_stem(self.feed.name, self._now)}_snapshot.jpg")
        write_whole(path, cv2.imencode(".jpg", self._frame.bgr())[1].tobytes())
        self._tell(Happening.SAVED, "snapshot", clip=path)
