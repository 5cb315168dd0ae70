"""Options that several commands share."""

from typing import Annotated

import typer

ProfileOption = Annotated[
    str, typer.Option("--profile", metavar="FILE_OR_PRESET", help="A TOML profile, or the preset default or paper.")
]
DetectEvery = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Run the detector on every Nth frame, not at the profile's interval."),
]


def _rate(fps: float | None) -> float | None:
    if fps is not None and not 0.001 <= fps <= 10000:
        raise typer.BadParameter("must be between 0.001 and 10000")
    return fps


Fps = Annotated[
    float | None,
    typer.Option(callback=_rate, metavar="F", help="The frame rate of a source without timestamps; 25 if not given."),
]
Threads = Annotated[
    int | None, typer.Option(min=1, max=64, metavar="N", help="Every core if not given. Results do not depend on it.")
]
Classes = Annotated[str | None, typer.Option(metavar="A,B", help="Use only these classes of the data.")]
WeightsOption = Annotated[str, typer.Option(metavar="FILE_OR_NAME", help="Shipped weights, or a file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def _backend(name: str | None) -> str | None:
    from flameapp.sources.device import BACKENDS

    if name is not None and name not in BACKENDS:
        raise typer.BadParameter(f"this system has {' and '.join(BACKENDS)}")
    return name


Backend = Annotated[
    str | None,
    typer.Option(callback=_backend, metavar="NAME", help="dshow (the default) or msmf on Windows; v4l2 on Linux."),
]
