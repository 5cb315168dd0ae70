"""The menus, and the keys."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QMessageBox

from flameapp.errors import FlameappError
from flameapp.gui.exports import export_csv, export_report, export_video
from flameapp.language import LANGUAGES, tr
from flameapp.outputs.companion import VERSION

if TYPE_CHECKING:
    from flameapp.gui.window import Window


def add(menu: QMenu, text: str, action: Callable[[], object], *keys: str) -> QAction:
    entry = menu.addAction(text)
    entry.setShortcuts([QKeySequence(key) for key in keys])
    entry.triggered.connect(lambda: action())
    return entry


def build_menus(window: "Window") -> None:
    bar, transport, plots = QMenuBar(), window.monitor.transport, window.monitor.plots
    window.menuBar().clear()  # the old bar's keys would clash with the new one's until it is deleted
    window.setMenuBar(bar)
    bar.setCornerWidget(window.docks.corner)

    def export_selection() -> None:
        if plots.selection is None:
            raise FlameappError(tr("Select a stretch on the timeline first."))
        window.ask.export(export_csv, "CSV (*.csv)", f"-{plots.selection[0]:.0f}s.csv", plots.selection)

    menu = bar.addMenu(tr("&File"))
    add(menu, tr("Open videos or a result…"), window.ask.video, "Ctrl+O")
    add(menu, tr("Open a folder…"), window.ask.folder)
    add(menu, tr("Watch a camera or stream…"), window.ask.feed, "Ctrl+L")
    add(menu, tr("Open the rendered sample"), window.open_sample)
    recent = menu.addMenu(tr("Recent"))
    recent.aboutToShow.connect(lambda: _fill_recent(window, recent))
    menu.addSeparator()
    add(menu, tr("Export CSV…"), window.ask.export, "Ctrl+E")
    add(menu, tr("Export the selection as CSV…"), window.guarded(export_selection))
    add(menu, tr("Export the table of heats…"), window.docks.heats.export_table)
    add(menu, tr("Export a report…"), lambda: window.ask.export(export_report, "HTML (*.html)", ".html"), "Ctrl+R")
    add(
        menu,
        tr("Export an annotated video…"),
        lambda: window.ask.export(export_video, "MP4 (*.mp4)", "-annotated.mp4", plots.selection),
    )
    menu.addSeparator()
    add(menu, tr("Load a profile…"), lambda: window.choose_profile(""))
    add(menu, tr("Save the profile as…"), window.ask.save_profile)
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
    menu.addSeparator()
    add(menu, tr("Go to time…"), window.guarded(window.ask.time), "Ctrl+G")
    add(menu, tr("Set the start time…"), window.guarded(window.ask.start))
    menu.addSeparator()
    add(menu, tr("Select from here"), window.select_from, "I")
    add(menu, tr("Select to here"), window.select_to, "O")
    add(menu, tr("Select nothing"), lambda: plots.select(None), "Ctrl+D")

    menu = bar.addMenu(tr("&View"))
    full_screen = Qt.WindowState.WindowFullScreen
    add(menu, tr("Full screen"), lambda: window.setWindowState(window.windowState() ^ full_screen), "F11")
    add(menu, tr("Show all"), plots.show_all, "Ctrl+0")

    menu = bar.addMenu("Language 语言")  # readable whichever is set
    for code, name in {"": tr("As the system"), **LANGUAGES}.items():
        add(menu, name, partial(QTimer.singleShot, 0, window, partial(window.set_language, code)))

    menu = bar.addMenu(tr("&Help"))
    add(menu, tr("About"), lambda: _about(window))


def _fill_recent(window: "Window", menu: QMenu) -> None:
    menu.clear()
    for source in window.desk.preferences.recent("sources"):
        add(menu, source.split("|")[0].replace("&", "&&"), partial(window.open_recent, source))


def _about(window: "Window") -> None:
    text = tr(
        "Reads the combustion state of a steel converter from video. It advises; it is no safety interlock. "
        "The shipped detector was trained on public photographs of fire, and has never seen a converter."
    )
    QMessageBox.about(window, "flameapp", f"flameapp {VERSION}\n\n{text}")
