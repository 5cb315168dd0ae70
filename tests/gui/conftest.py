import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QFileDialog

from flameapp.gui.app import dress
from flameapp.gui.preferences import Preferences
from flameapp.gui.translation import switch_language
from flameapp.gui.window import Window


@pytest.fixture
def window(qapp, qtbot, tmp_path):
    dress(qapp)
    window = Window(Preferences(tmp_path / "settings"))
    qtbot.addWidget(window)
    window.resize(1366, 768)
    window.show()
    window.activateWindow()
    qtbot.waitActive(window)
    yield window
    window.close()
    switch_language("en")


@pytest.fixture
def go_to(window, qtbot):
    """Waits until this frame is on screen, after a seek to it unless told otherwise."""

    def go(frame, seek=True):
        if seek:
            window.desk.player.seek(window.desk.player.session.timeline[frame].time_s)
        video = window.monitor.video
        qtbot.waitUntil(lambda: video.shown is not None and video.shown.record.frame == frame, timeout=30_000)
        return video.shown

    return go


@pytest.fixture
def opened(window, qtbot, short_video, go_to):
    window.open(str(short_video), playing=False)
    qtbot.waitUntil(lambda: window.desk.player.session.finished and "125" in window.activity.text(), timeout=60_000)
    go_to(0)
    return window


@pytest.fixture
def painted():
    """How many of a widget's drawn pixels are near a colour."""

    def count(widget, colour, tolerance=30):
        image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].astype(int)
        return int((np.abs(pixels - QColor(colour).getRgb()[:3]).max(1) <= tolerance).sum())

    return count


@pytest.fixture
def export(window, monkeypatch):
    """Answers the save dialog with this path, for Export CSV or the action given."""

    def run(path, action=None):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        (action or window.ask.export)()

    return run
