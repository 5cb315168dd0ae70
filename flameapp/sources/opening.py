"""From what the user named to a source."""

from pathlib import Path

from flameapp.errors import SourceError
from flameapp.sources.base import Recording
from flameapp.sources.images import IMAGE_SUFFIXES, ImageFiles
from flameapp.sources.video import VideoFile


def open_recording(path: Path, fps: float | None = None, threads: int | None = None) -> Recording:
    """A video file, an image or a folder of frames. `fps` times a source that has no timestamps."""
    try:
        if path.is_dir():
            return ImageFiles(path, fps)
        if not path.exists():
            raise SourceError(f"{path}: no such file")
        if not path.is_file():
            raise SourceError(f"{path}: not a regular file")
        if not path.stat().st_size:
            raise SourceError(f"{path}: the file is empty")
        return ImageFiles(path, fps) if path.suffix.lower() in IMAGE_SUFFIXES else VideoFile(path, fps, threads)
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error
