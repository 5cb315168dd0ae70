"""The dialogs that ask what to open, where to save, or which time."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QInputDialog

from flameapp.gui.exports import Stretch, export_csv
from flameapp.gui.feed_dialog import FeedDialog
from flameapp.gui.jobs import Progress
from flameapp.gui.session import Session
from flameapp.gui.times import typed_place, typed_start
from flameapp.language import tr
from flameapp.resources import SAMPLE_VIDEO

if TYPE_CHECKING:
    from flameapp.gui.window import Window

Export = Callable[[Session, Stretch, Path, Progress], str]


class Questions:
    def __init__(self, window: "Window") -> None:
        self._window, self._desk = window, window.desk

    def video(self) -> None:
        preferences = self._desk.preferences
        if paths := QFileDialog.getOpenFileNames(
            self._window, tr("Open videos or a result…"), preferences.text("folder")
        )[0]:
            preferences.set_text("folder", str(Path(paths[0]).parent))
            self._window.open(*paths)

    def folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(
            self._window, tr("Open a folder…"), self._desk.preferences.text("folder")
        ):
            self._window.open(path)

    def feed(self, source: str = "") -> None:
        dialog = FeedDialog(self._window, source, self._desk.log_folder)
        if dialog.exec() and (source := dialog.source.currentText().strip()):
            self._desk.preferences.set_text("logs", str(dialog.folder))
            window = self._window.free_window()
            window.guarded(window.desk.open_feed)(source, dialog.mode)
        dialog.deleteLater()

    def export(
        self, export: Export = export_csv, kinds: str = "CSV (*.csv)", ending: str = ".csv", stretch: Stretch = None
    ) -> None:
        if (session := self._desk.session) is None:
            self._window.notice.say(tr("Open a video first."))
            return
        source = self._desk.player.session.opened[0] if self._desk.player else self._desk.log_folder / "feed"
        folder = Path.home() if source == SAMPLE_VIDEO else source.parent
        if path := QFileDialog.getSaveFileName(
            self._window, tr("Export"), str(folder / f"{source.stem}{ending}"), kinds
        )[0]:
            self._window.jobs.start(
                tr("Exporting {}").format(Path(path).name), partial(export, session, stretch, Path(path))
            )

    def profile(self) -> None:
        folder = str(self._desk.preferences.folder / "profiles")
        if path := QFileDialog.getOpenFileName(self._window, tr("Load a profile…"), folder, "TOML (*.toml)")[0]:
            self._window.choose_profile(path)

    def save_profile(self) -> None:
        suggested = str(self._desk.preferences.folder / "profiles" / "camera-1.toml")
        if path := QFileDialog.getSaveFileName(self._window, tr("Save the profile as…"), suggested, "TOML (*.toml)")[0]:
            self._window.guarded(self._desk.save_profile)(Path(path), self._desk.draft or self._desk.shown_profile)

    def time(self) -> None:
        if (player := self._desk.player) and (
            text := QInputDialog.getText(self._window, tr("Go to time…"), tr("Time"))[0]
        ):
            player.seek(typed_place(text, player.session.timeline))

    def start(self) -> None:
        prompt = tr("Type a date and time such as 2027-03-01 08:05:30.")
        if (player := self._desk.player) and (
            text := QInputDialog.getText(self._window, tr("Set the start time…"), prompt)[0]
        ):
            player.session.set_start(typed_start(text))
