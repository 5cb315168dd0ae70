"""What an opened recording and a live feed have in common. Knows nothing of Qt."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from flameapp.analysis.heats import Edits, Span
from flameapp.analysis.profile import Profile
from flameapp.analysis.review import Review
from flameapp.analysis.timeline import Timeline
from flameapp.errors import FlameappError
from flameapp.outputs.companion import Origin
from flameapp.outputs.heat_files import write_edits
from flameapp.sources.base import Recording


class Session(ABC):
    """Its work has a thread of its own. The window reads these attributes whenever it likes."""

    def __init__(self, origin: Origin) -> None:
        self.origin = origin
        self.review = Review(origin.profile)
        self.source: Recording | None = None
        self.finished = False
        self.fault: FlameappError | None = None
        self.edits = Edits()
        self.edits_file: Path | None = None

    @property
    def timeline(self) -> Timeline:
        return self.review.timeline

    @property
    def span(self) -> tuple[float, float]:
        """The first and last time, as far as they are known."""
        times = self.timeline.column("time_s")
        first, last = (float(times[0]), float(times[-1])) if len(times) else (0.0, 0.0)
        return first, last if self.finished or not self.source else max(last, self.source.duration_s or 0)

    @property
    def spans(self) -> list[Span]:
        return self.edits.over(self.review.blows.burns)

    def edit(self, edits: Edits) -> None:
        """Saved at once, so that no note is ever lost."""
        self.edits = edits
        if self.edits_file is not None:
            write_edits(edits, self.edits_file)

    def _see_through(self, work: Callable[[], None]) -> None:
        """However the work ends, the window learns that it has, and why."""
        try:
            work()
        except FlameappError as error:
            self.fault = error
        except Exception as error:
            self.fault = FlameappError(f"the analysis stopped: {error!r}")
            raise
        finally:
            self.finished = True

    @abstractmethod
    def use(self, profile: Profile) -> bool:
        """False if the video must be analysed afresh for it."""

    @abstractmethod
    def close(self) -> None: ...
