"""An opened recording or saved result, worked through in the background. Knows nothing of Qt."""

import hashlib
import os
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from flameapp.analysis.pipeline import analyse
from flameapp.analysis.profile import Profile
from flameapp.analysis.review import Review
from flameapp.errors import DamagedSourceError
from flameapp.gui.session import Session
from flameapp.outputs.companion import Origin
from flameapp.outputs.heat_files import edits_of, read_edits
from flameapp.outputs.stored import read_result
from flameapp.sources.opening import open_recording


class _Closed(Exception):
    pass


class FileSession(Session):
    def __init__(self, paths: Sequence[Path], profile: Profile, notes: Path) -> None:
        """The notes on a video's heats are kept in the folder `notes`; those on a saved result, beside it."""
        super().__init__(Origin(paths[0].absolute().name, tuple(paths), profile))
        self.opened = tuple(path.absolute() for path in paths)
        self.is_result = paths[0].suffix.lower() == ".csv"
        self._notes = notes
        self._can_rejudge = not self.is_result
        self._wanted, self._typed_start = profile, self.origin.start
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="analysis")
        self._thread.start()

    @property
    def settled(self) -> bool:
        """Whether the timeline is whole, and judged by the rules last asked for."""
        return self.finished and not self._outdated

    @property
    def whole(self) -> bool:
        """False if the analysis broke off for any reason but damage to the file."""
        return self.fault is None or isinstance(self.fault, DamagedSourceError)

    @property
    def _outdated(self) -> bool:
        return self.origin.profile is not self._wanted or self._typed_start not in (None, self.origin.start)

    def use(self, profile: Profile) -> bool:
        if not (self._can_rejudge and profile.measures_like(self.origin.profile)):
            return False
        self._wanted = profile
        self._wake.set()
        return True

    def set_start(self, start: datetime) -> None:
        self._typed_start = start
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        self._see_through(self._load)
        while self._wake.wait() and not self._closing:
            self._wake.clear()
            self._catch_up()

    def _load(self) -> None:
        with suppress(_Closed):
            self._read() if self.is_result else self._analyse()

    def _check_open(self, rows: int = 0) -> None:
        if self._closing:
            raise _Closed

    def _load_edits(self, path: Path) -> None:
        self.edits, self.edits_file = read_edits(path), path

    def _read(self) -> None:
        stored = read_result(self.opened[0], self._check_open)
        self._load_edits(edits_of(self.opened[0]))
        self.source, self._wanted = stored.open_video(), stored.origin.profile
        self.origin, self.review, self._can_rejudge = stored.origin, stored.review, stored.can_rejudge

    def _analyse(self) -> None:
        source = open_recording(self.origin.paths)
        key = hashlib.sha256(b"\0".join(map(os.fsencode, self.opened))).hexdigest()[:16]
        self._load_edits(self._notes / f"{key}.json")
        self.source, self.origin = source, self.origin.starting(source.start)
        self.review = Review(self.origin.profile, still=source.still)
        with closing(analyse(source, self.origin.profile)) as records:
            for record in records:
                self._check_open()
                if self._outdated:
                    self._catch_up()
                if (start := self.origin.start) is not source.start and start is not None:
                    record = record._replace(timestamp=start + timedelta(seconds=record.time_s))
                self.review.add(record)

    def _catch_up(self) -> None:
        profile, start = self._wanted, self._typed_start
        if profile is not self.origin.profile:
            self.review = Review(profile, self.timeline, still=bool(self.source and self.source.still))
        if start is not None:
            self.timeline.set_start(start)
        self.origin = replace(self.origin, profile=profile, start=start or self.origin.start)
