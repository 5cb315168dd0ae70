"""Times analysis against decoding alone, and against a peer, in one run.

python -m benchmarks.speed DATA [--peer PYTHON] [reference] [variety] [length] [commands] [training]
"""

import argparse
import math
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import av
import psutil

import flameapp
from benchmarks.clips import CODECS, SIZES, encoded, looped

REFERENCES = ("roof_fire_daylight.avi", "eaf_slag_door_foaming_slag.mp4", "flame_column_black.mp4")


def rate(frames) -> float:
    began = time.perf_counter()
    return sum(1 for _ in frames) / (time.perf_counter() - began)


def decoding(clip: Path) -> float:
    with av.open(clip) as container:
        container.streams.video[0].thread_type = "AUTO"
        return rate(container.decode(video=0))


def command(*arguments: object) -> tuple[float, float]:
    """Its seconds, start-up included, and its peak memory in MB."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([sys.executable, "-m", "flameapp", *map(str, arguments)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    return time.perf_counter() - began, peak / 2**20


def peers_rate(python: str, clip: Path) -> float:
    return float(subprocess.check_output([python, Path(__file__).with_name("peer.py"), clip]).split()[-1])


def reference(clips: Path, peer: str | None, out: Path) -> None:
    for name in REFERENCES:
        short = encoded(clips / name)
        clip = looped(short, 6)
        rounds = [  # in turns, so that a slow minute of the machine falls on all alike
            (
                decoding(clip),
                rate(flameapp.analyze(clip)),
                rate(flameapp.analyze(clip, detect_every=1)),
                *command("analyze", clip, "--csv", out / "a.csv"),
                peers_rate(peer, looped(short, 2)) if peer else math.nan,
            )
            for _ in range(3)
        ]
        limit, default, every, seconds, memory, theirs = map(median, zip(*rounds, strict=True))
        print(
            f"{name}: decoding {limit:.0f}, default {default:.0f} ({default / limit:.2f}), every frame {every:.0f},",
            f"command {1500 / seconds:.0f} in {memory:.0f} MB,",
            f"peer {theirs:.0f} ({default / theirs:.1f} and {every / theirs:.1f} times)",
            flush=True,
        )


def variety(clips: Path, peer: str | None, out: Path) -> None:
    flame = clips / "toy_car_fire.avi"
    cases = {
        f"{size} {codec}": encoded(flame, size, codec, seconds=4 if size == "4K" else 10)
        for size in SIZES
        for codec in CODECS
    }
    cases |= {
        "no flame": encoded(clips / "car_park_cctv.avi"),
        "filling": encoded(clips / "eaf_slag_door_foaming_slag.mp4", before="crop=iw*0.45:ih*0.45:iw*0.25:ih*0.2"),
        "many small": encoded(
            clips / "flame_column_black.mp4", before="scale=320:-2,tile=6x3:overlap=17:init_padding=0"
        ),
    }
    for name, clip in cases.items():
        limit, default = decoding(clip), rate(flameapp.analyze(clip))
        memory = command("analyze", clip, "--csv", out / "a.csv")[1] if "4K" in name else 0
        print(
            f"{name}: decoding {limit:.0f}, default {default:.0f} ({default / limit:.2f})",
            f"{memory:.0f} MB" * bool(memory),
            flush=True,
        )


def length(clips: Path, peer: str | None, out: Path) -> None:
    short = encoded(clips / REFERENCES[0], "480p")
    for times in (1, 10, 108, 1080):
        seconds, memory = command("analyze", looped(short, times), "--csv", out / "a.csv")
        line = f"{10 * times} s of 480p: analyze {seconds:.1f} s, {memory:.0f} MB"
        seconds, memory = command("report", out / "a.csv", "--html", out / "a.html", "--profile", "default")
        print(f"{line}; re-judging and report {seconds:.1f} s, {memory:.0f} MB", flush=True)


def commands(clips: Path, peer: str | None, out: Path) -> None:
    short = encoded(clips / REFERENCES[0])
    for number in range(6):
        shutil.copy(short, out / f"{number}.mkv")
    csv = out / "a.csv"
    for title, arguments in {
        "--help": ["--help"],
        "analyze, 10 s": ["analyze", short, "--csv", csv],
        "report": ["report", csv, "--html", out / "a.html"],
        "annotated video": ["report", csv, "--video", out / "annotated/a.mp4"],
        "archive, 6 of 10 s": ["analyze", *sorted(out.glob("?.mkv")), "--out", out / "archive"],
        "the same, all done": ["analyze", *sorted(out.glob("?.mkv")), "--out", out / "archive"],
    }.items():
        print(f"{title}: {command(*arguments)[0]:.1f} s", flush=True)


def training(clips: Path, peer: str | None, out: Path) -> None:
    hats, flames = ([clips.with_name(name)] for name in ("hardhats", "flames"))
    hats += ["--classes", "helmet,head", "--epochs", 2]
    for title, arguments in {
        "train, 2 epochs of hard hats": ["train", *hats, "--start", "flame", "--out", out / "flame"],
        "the same, flame-paper at width 16": ["train", *hats, "--recipe", "flame-paper", "--width", 16, "--out", out],
        "evaluate, the flame test split": ["evaluate", *flames],
        "export": ["export", "flame", "--onnx", out / "a.onnx"],
        "export in int8": ["export", "flame", "--onnx", out / "a.onnx", "--int8", *flames],
    }.items():
        print("{}: {:.1f} s, {:.0f} MB".format(title, *command(*arguments)), flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reference, variety, length, commands, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--peer", help="a Python that has ultralytics")
    args = parser.parse_intermixed_args()
    for name in args.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](args.data / "clips", args.peer, Path(scratch))
