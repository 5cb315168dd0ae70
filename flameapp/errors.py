"""Errors that a user can act on. Their text is one line that names the cause."""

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
