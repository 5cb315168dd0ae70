import csv
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import flameapp
from benchmarks import scenes
from flameapp.resources import SAMPLE_VIDEO

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_addoption(parser):
    default = Path(__file__).parents[2] / "shared" / "data"
    parser.addoption("--data", type=Path, default=default, help="the folder of real clips, which is not in the project")


@pytest.fixture(scope="session")
def data(request):
    folder = request.config.getoption("--data")
    if not (folder / "clips").is_dir():
        pytest.skip(f"the real clips are not at {folder}; give their folder with --data")
    return folder


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DOCUMENTS_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home" / name))


@pytest.fixture(autouse=True)
def no_thread_is_left():
    before = set(threading.enumerate())
    yield
    deadline = time.monotonic() + 5
    while (left := [t for t in set(threading.enumerate()) - before if not t.daemon]) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not left


@pytest.fixture(scope="session")
def sample_records():
    return list(flameapp.analyze(SAMPLE_VIDEO))


@pytest.fixture(scope="session")
def blow():
    """Six seconds of the rendered sample's steady blow."""
    return scenes.load(SAMPLE_VIDEO, 26, 32.4, side=480)


@pytest.fixture(scope="session")
def idle():
    return scenes.load(SAMPLE_VIDEO, 0, 3.8, side=480)


@pytest.fixture(scope="session")
def short_video(tmp_path_factory, idle, blow):
    """125 frames: one second idle, then the blow."""
    path = tmp_path_factory.mktemp("video") / "转炉 1.mp4"
    return scenes.save(scenes.spliced(idle[:25], blow[:100]), path, g="20")


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, **options):
        command = [sys.executable, "-m", "flameapp", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def read_csv():
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return read
