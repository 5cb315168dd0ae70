"""Reads the combustion state of a steel converter from video."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from flameapp.errors import DamagedSourceError, FlameappError

if TYPE_CHECKING:
    from flameapp.api import Flame, Measures, Profile, Reason, Record, State, analyze, load_profile

# Media Foundation can take minutes to open a camera without this, and OpenCV may read it when it loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
os.environ.setdefault("OPENCV_IO_MAX_IMAGE_PIXELS", str(16384**2))  # refuses a larger image before decoding it

__all__ = [
    "DamagedSourceError",
    "Flame",
    "FlameappError",
    "Measures",
    "Profile",
    "Reason",
    "Record",
    "State",
    "analyze",
    "load_profile",
]


def __getattr__(name: str) -> object:
    # On first use, so that `flameapp --help` need not load the video libraries.
    if name in __all__:
        return getattr(import_module("flameapp.api"), name)
    raise AttributeError(f"module 'flameapp' has no attribute {name!r}")
