"""Starts Qt and the window."""

import os
import signal
import sys

from PySide6.QtWidgets import QApplication

from flameapp.errors import FlameappError
from flameapp.gui import theme
from flameapp.gui.preferences import Preferences
from flameapp.gui.window import Window


def dress(app: QApplication) -> None:
    # One repaint takes the interpreter back hundreds of times, and each time waits this long for a busy thread.
    sys.setswitchinterval(0.0002)
    app.setApplicationName("flameapp")
    app.setStyle("Fusion")
    app.setPalette(theme.palette())


def run(source: str | None, profile: str | None) -> int:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise FlameappError("there is no screen to open the window on; `flameapp analyze` works without one")
    app = QApplication(sys.argv[:1])
    dress(app)
    window = Window(Preferences(), profile)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: app.closeAllWindows())
    window.resize(app.primaryScreen().availableSize() * 0.9)
    window.showMaximized()
    if source is not None:
        window.open(source)
    try:
        return app.exec()
    finally:
        window.close()
