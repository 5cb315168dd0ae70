"""Adapts the detector in a process of its own, so that the window and a live feed keep their pace."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from flameapp.errors import FlameappError
from flameapp.gui.jobs import Progress
from flameapp.training.marks import Comparison


def run_adaptation(marks: Path, weights: str, out: Path, minutes: float, progress: Progress) -> Comparison:
    options = f"--out={out}", f"--weights={weights}", f"--minutes={minutes}", "--json"
    command = [sys.executable, "-X", "utf8", "-m", "flameapp", "adapt", str(marks), *options]
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as complaints:
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=complaints) as process:
            try:
                for line in process.stdout or ():
                    message = json.loads(line)
                    if "progress" not in message:
                        return Comparison(**message)
                    progress(message["progress"])
            except BaseException:
                process.kill()
                raise
        complaints.seek(0)
        raise FlameappError(complaints.read().strip().rpartition("\n")[2] or "the training process was ended")
