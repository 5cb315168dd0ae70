"""One opened recording, analysed in the background from start to end. Knows nothing of Qt."""

import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from flameapp.analysis.pipeline import analyse
from flameapp.analysis.profile import Profile
from flameapp.analysis.rules import Judge, judge_for
from flameapp.analysis.timeline import Timeline
from flameapp.errors import DamagedSourceError, FlameappError
from flameapp.outputs.companion import Origin
from flameapp.sources.base import Recording
from flameapp.sources.opening import open_recording


class FileSession:
    """The window reads `timeline`, `origin`, `finished` and `fault` whenever it likes."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self.origin = Origin(path.absolute().name, (path,), profile)
        self.source: Recording | None = None
        self.timeline = Timeline()
        self.finished = False
        self.fault: FlameappError | None = None
        self._wanted = profile
        self._closing = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="analysis")
        self._thread.start()

    @property
    def settled(self) -> bool:
        """Whether the timeline is whole, and judged by the rules last asked for."""
        return self.finished and self.origin.profile is self._wanted

    @property
    def end_s(self) -> float:
        """The length, as far as it is known."""
        times = self.timeline.column("time_s")
        reached = float(times[-1]) if len(times) else 0.0
        return reached if self.finished or not self.source else max(reached, self.source.duration_s or 0)

    def rejudge(self, profile: Profile) -> None:
        """For a profile that differs only in its rules."""
        self._wanted = profile
        self._wake.set()

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        try:
            self._analyse()
        except FlameappError as error:
            self.fault = error
        except Exception as error:
            self.fault = FlameappError(f"the analysis stopped: {error!r}")
            raise
        finally:
            self.finished = True
        while self._wake.wait() and not self._closing:
            self._wake.clear()
            self._apply_rules()

    def _analyse(self) -> None:
        self.source = open_recording(self.origin.paths[0], self.origin.fps)
        judge = self._apply_rules()
        with closing(analyse(self.source, self.origin.profile)) as records:
            for record in records:
                if self._closing:
                    return
                if self._wanted is not self.origin.profile:
                    judge = self._apply_rules()
                state, reason, stability = judge(record.time_s, record.measures)
                self.timeline.append(record._replace(state=state, reason=reason, stability=stability))

    def _apply_rules(self) -> Judge:
        profile = self._wanted
        judge = judge_for(profile.rules, bool(self.source and self.source.still))
        self.timeline = self.timeline.judged(judge)
        self.origin = replace(self.origin, profile=profile)
        return judge

    @property
    def whole(self) -> bool:
        """False if the analysis broke off for any reason but damage to the file."""
        return self.fault is None or isinstance(self.fault, DamagedSourceError)
