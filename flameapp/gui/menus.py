"""The menus, and the keys."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from flameapp.language import tr

if TYPE_CHECKING:
    from flameapp.gui.window import Window


def add(menu: QMenu, text: str, action: Callable[[], object], *keys: str) -> QAction:
    entry = menu.addAction(text)
    entry.setShortcuts([QKeySequence(key) for key in keys])
    entry.triggered.connect(lambda: action())
    return entry


def build_menus(window: "Window") -> None:
    bar, transport = window.menuBar(), window.monitor.transport

    menu = bar.addMenu(tr("&File"))
    add(menu, tr("Open a video…"), window.ask_video, "Ctrl+O")
    add(menu, tr("Open a folder of frames…"), window.ask_folder)
    add(menu, tr("Open the rendered sample"), window.open_sample)
    recent = menu.addMenu(tr("Recent"))
    recent.aboutToShow.connect(lambda: _fill_recent(window, recent))
    menu.addSeparator()
    add(menu, tr("Export CSV…"), window.ask_export, "Ctrl+E")
    add(menu, tr("Load a profile…"), lambda: window.choose_profile(""))
    menu.addSeparator()
    add(menu, tr("Close"), window.close_source, "Ctrl+W")
    add(menu, tr("Quit"), window.close, "Ctrl+Q")

    menu = bar.addMenu(tr("&Playback"))
    add(menu, tr("Play or pause"), transport.toggle, "Space", "K")
    add(menu, tr("One frame back"), lambda: transport.step(-1), "Left", ",")
    add(menu, tr("One frame forward"), lambda: transport.step(1), "Right", ".")
    add(menu, tr("5 seconds back"), lambda: transport.skip(-5), "Shift+Left", "J")
    add(menu, tr("5 seconds forward"), lambda: transport.skip(5), "Shift+Right", "L")
    add(menu, tr("To the start"), lambda: transport.seek(0), "Home")
    add(menu, tr("To the end"), lambda: transport.seek(float("inf")), "End")
    add(menu, tr("Slower"), lambda: transport.change_speed(-1), "[")
    add(menu, tr("Faster"), lambda: transport.change_speed(1), "]")

    menu = bar.addMenu(tr("&View"))
    full_screen = Qt.WindowState.WindowFullScreen
    add(menu, tr("Full screen"), lambda: window.setWindowState(window.windowState() ^ full_screen), "F11")
    add(menu, tr("Show all"), window.monitor.plots.show_all, "Ctrl+0")

    menu = bar.addMenu(tr("&Help"))
    add(menu, tr("About"), lambda: _about(window))


def _fill_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for source in window.preferences.recent("sources"):
        add(menu, source.replace("&", "&&"), partial(window.open, source))


def _about(window: "Window") -> None:
    text = tr(
        "Reads the combustion state of a steel converter from video. It advises; it is no safety interlock. "
        "The shipped detector was trained on public photographs of fire, and has never seen a converter."
    )
    QMessageBox.about(window, "flameapp", f"flameapp {version('flameapp')}\n\n{text}")
