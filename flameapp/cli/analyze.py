import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from flameapp.cli.options import DetectEvery, Fps, ProfileOption, Threads
from flameapp.cli.progress import progress_bar
from flameapp.errors import FlameappError


def analyze(
    video: Annotated[Path, typer.Argument(help="A video, an image or a folder of frames.", readable=False)],
    csv: Annotated[Path, typer.Option(metavar="FILE", help="Write a row for each frame here.")],
    boxes: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a row for each box here.")] = None,
    profile: ProfileOption = "default",
    detect_every: DetectEvery = None,
    fps: Fps = None,
    threads: Threads = None,
) -> None:
    """Judge every frame of a video, and write the result as CSV."""
    from flameapp.analysis.pipeline import analyse
    from flameapp.analysis.profile_file import load_profile
    from flameapp.analysis.tally import Tally
    from flameapp.outputs.companion import Origin
    from flameapp.outputs.result import write_result
    from flameapp.sources.opening import open_recording

    started = time.perf_counter()
    settings = load_profile(profile)
    source = open_recording(video, fps, threads)
    origin = Origin(source.name, (video,), settings, detect_every, fps)
    tally = Tally()
    with (
        closing(analyse(source, settings, detect_every, threads)) as records,
        progress_bar(source.name, source.duration_s) as advance,
    ):
        inputs = Path(profile), Path(settings.detector.weights)
        written = write_result(tally.counting(records, advance), csv, origin, boxes, inputs)
    rate = tally.frames / (time.perf_counter() - started)
    print(f"{source.name}: {tally.frames} frames, {tally.last_s:.1f} s, analysed at {rate:.0f} frames a second")
    for state, frames in tally.states.items():
        print(f"  {state:<15}{frames:>9} frames {frames / max(1, tally.frames):>7.1%}")
    if written.fault is not None:
        raise FlameappError(f"{str(written.fault) or 'interrupted'}; {tally.frames} rows are in {written.csv}")
    print(f"Wrote {written.csv}")
