"""The main window: it opens sources, and passes what they give to the view."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget

from flameapp.analysis.profile import PRESETS, Profile
from flameapp.analysis.profile_file import load_profile
from flameapp.errors import FlameappError
from flameapp.gui import theme
from flameapp.gui.exports import export_csv
from flameapp.gui.file_session import FileSession
from flameapp.gui.jobs import JobBar
from flameapp.gui.menus import build_menus
from flameapp.gui.monitor_view import MonitorView
from flameapp.gui.player import Player
from flameapp.gui.preferences import Preferences
from flameapp.gui.profile_box import ProfileBox
from flameapp.gui.welcome import Welcome
from flameapp.gui.widgets import Notice, button, column, holding, label
from flameapp.language import tr
from flameapp.resources import SAMPLE_VIDEO

FRAME_TICK_MS = 8
SLOW_TICK_S = 0.2


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, profile: str | None = None) -> None:
        super().__init__()
        self.preferences = preferences
        self.profile, self._profile_choice = PRESETS["default"], "default"
        self.player: Player | None = None
        self._zoom = self._slow_ticked = 0.0
        self._fault_told = False

        self.notice = Notice()
        self.jobs = JobBar(self.notice)
        self.monitor = MonitorView(preferences)
        self.monitor.transport.controls.addWidget(button(tr("Export CSV…"), self.ask_export))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.monitor)
        self.setCentralWidget(holding(column(self.notice, self.jobs, self._pages), 6))
        self.caution, self.activity = label(style="caution"), label(style="muted")
        self.profile_box = ProfileBox(preferences)
        self.profile_box.chosen.connect(self.choose_profile)
        self.statusBar().addWidget(self.caution)
        for widget in (self.activity, label(tr("Profile"), "muted"), self.profile_box):
            self.statusBar().addPermanentWidget(widget)
        build_menus(self)
        self.setAcceptDrops(True)
        self.close_source()
        self._show_profile()
        self.choose_profile(profile or preferences.text("profile", "default"))

        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=FRAME_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def open(self, source: str, start_s: float = 0.0, playing: bool = True) -> None:
        self._stop()
        self.notice.hide()
        self._fault_told = False
        session = FileSession(Path(source), self.profile)
        self.player = self.monitor.transport.player = Player(session, start_s, playing)
        self.monitor.plots.show_all()
        self._pages.setCurrentWidget(self.monitor)
        self.setWindowTitle(f"{session.origin.name} – flameapp")

    def open_sample(self) -> None:
        self.open(str(SAMPLE_VIDEO))

    def close_source(self) -> None:
        self._stop()
        if (old := self._pages.widget(1)) is not None:
            self._pages.removeWidget(old)
            old.deleteLater()
        choices = [
            button(tr("Play the rendered sample"), self.open_sample, primary=True),
            button(tr("Open a video…"), self.ask_video),
        ]
        self.welcome = Welcome(choices, self.preferences.recent("sources"), self.open)
        self._pages.setCurrentIndex(self._pages.addWidget(self.welcome))
        self.activity.clear()
        self.setWindowTitle("flameapp")

    def _stop(self) -> None:
        self.jobs.stop()
        if self.player is not None:
            self.player.close()
            self.player.session.close()
        self.player = self.monitor.transport.player = None
        self.monitor.display(None, self.profile)

    def ask_video(self) -> None:
        if path := QFileDialog.getOpenFileName(self, tr("Open a video…"), self.preferences.text("folder"))[0]:
            self.preferences.set_text("folder", str(Path(path).parent))
            self.open(path)

    def ask_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(
            self, tr("Open a folder of frames…"), self.preferences.text("folder")
        ):
            self.open(path)

    def ask_export(self) -> None:
        if self.player is None:
            self.notice.say(tr("Open a video first."))
            return
        source = self.player.session.origin.paths[0]
        folder = Path.home() if source == SAMPLE_VIDEO else source.absolute().parent
        if path := QFileDialog.getSaveFileName(
            self, tr("Export CSV…"), str(folder / f"{source.stem}.csv"), "CSV (*.csv)"
        )[0]:
            self.export(Path(path))

    def export(self, csv: Path) -> None:
        if self.player is not None:
            self.jobs.start(tr("Exporting {}").format(csv.name), partial(export_csv, self.player.session, csv))

    def choose_profile(self, choice: str) -> None:
        """A preset's name or a file; with neither, it asks for a file."""
        choice = choice or QFileDialog.getOpenFileName(self, tr("Load a profile…"), "", "TOML (*.toml)")[0]
        try:
            if choice:
                profile = load_profile(choice)
                self._profile_choice = choice if choice in PRESETS else str(Path(choice).absolute())
                self.preferences.set_text("profile", self._profile_choice)
                if choice not in PRESETS:
                    self.preferences.remember("profiles", self._profile_choice)
                self.use_profile(profile)
        except FlameappError as error:
            self.notice.say(str(error), fault=True)
        self._show_profile()

    def use_profile(self, profile: Profile) -> None:
        earlier, self.profile = self.profile, profile
        if (player := self.player) is None:
            return
        if profile.measures_like(earlier):
            player.session.rejudge(profile)
        else:
            self.open(str(player.session.origin.paths[0]), player.position_s, player.playing)

    def _show_profile(self) -> None:
        self.profile_box.show_choice(self._profile_choice)
        texts = [tr("Advisory only: not a safety interlock.")]
        if self._profile_choice in PRESETS:
            texts.append(tr("Thresholds are uncalibrated until your plant's profile is loaded."))
        self.caution.setText("  ".join(texts))

    def _tick(self) -> None:
        player = self.player
        if player is not None:
            shown = player.tick(self.monitor.video.canvas)
            self.monitor.display(shown, player.session.origin.profile)
            self.monitor.transport.refresh(shown and shown.record)
        if time.monotonic() - self._slow_ticked >= SLOW_TICK_S:
            self._slow_ticked = time.monotonic()
            self.jobs.refresh()
            if player is not None:
                self._show_progress(player)

    def _show_progress(self, player: Player) -> None:
        session = player.session
        finished, timeline = session.finished, session.timeline
        if session.fault is not None and not self._fault_told:
            if not len(timeline):
                self.close_source()
            self._fault_told = True
            self.notice.say(str(session.fault), fault=True)
        if not len(timeline):
            return
        source = str(session.origin.paths[0].absolute())
        if self.preferences.recent("sources")[:1] != [source]:
            self.preferences.remember("sources", source)
        whole = 0.0, max(session.end_s, 0.5)
        self.monitor.plots.refresh(timeline, session.origin.profile.rules, whole, whole)
        share = timeline.column("time_s")[-1] / whole[1]
        if finished:
            self.activity.setText(tr("{:,} frames analysed").format(len(timeline)))
        elif player.waiting:
            self.activity.setText(tr("Analysing up to the place you chose: {:.0%}").format(share))
        else:
            self.activity.setText(tr("Analysing: {:.0%}").format(share))

    def resizeEvent(self, event: QResizeEvent) -> None:
        zoom = theme.zoom_for(self.width(), self.height())
        if zoom != self._zoom:
            self._zoom = zoom
            self.setStyleSheet(theme.style_sheet(zoom))
            self.monitor.scale_text(zoom)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        (self.choose_profile if path.lower().endswith(".toml") else self.open)(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self._stop()
