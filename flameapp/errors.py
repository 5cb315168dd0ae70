"""Errors that a user can act on. Their text is one line that names the cause."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flameapp.addresses import without_password


class FlameappError(Exception):
    """The base of all of them."""

    def __init__(self, message: str) -> None:
        super().__init__(without_password(message))


class SourceError(FlameappError):
    """A video, folder, device or stream cannot be opened."""


class DamagedSourceError(SourceError):
    """A file is damaged or cut off. Raised only after every readable frame has been given."""


class ProfileError(FlameappError):
    """A profile cannot be read, or holds a wrong key or value."""


class WeightsError(FlameappError):
    """Detector weights are missing or unreadable."""


class DataError(FlameappError):
    """A CSV of results or labels cannot be read."""


class OutputError(FlameappError):
    """A result cannot be written."""


@contextmanager
def reading_text(path: Path, kind: type[FlameappError], max_bytes: float = math.inf) -> Iterator[None]:
    """Turns what can go wrong with a user's text file into an error of this kind."""
    try:
        if path.stat().st_size > max_bytes:
            raise kind(f"{path} is past the limit of {max_bytes / 2**20:g} MB")
        yield
    except FileNotFoundError as error:
        raise kind(f"{path}: no such file") from error
    except OSError as error:
        raise kind(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise kind(f'{path} is not UTF-8 text; save it as "UTF-8" in Notepad, or "CSV UTF-8" in Excel') from error
