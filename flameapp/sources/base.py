"""What every source offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from datetime import datetime

from flameapp.sources.frame import Frame, Landmark

DEFAULT_FPS = 25.0


class Source(ABC):
    name: str  # safe to show and to log
    duration_s: float | None = None  # a guess, for progress: headers lie
    still = False
    start: datetime | None = None  # the time of day of the first frame

    @abstractmethod
    def frames(self) -> Generator[Frame]:
        """Every frame in order. Closing the generator frees the file or device."""


class Recording(Source):
    """A source that can be read again from any frame."""

    @abstractmethod
    def frames_from(self, index: int, landmarks: Sequence[Landmark]) -> Generator[Frame]:
        """The pictures that `frames` gave, from frame `index` or an earlier one on, without their times."""
