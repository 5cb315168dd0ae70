"""The main window: it lays out the panels, and passes on to them what the desk holds."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QStatusBar

from flameapp.addresses import is_url
from flameapp.analysis.profile import PRESETS
from flameapp.errors import FlameappError
from flameapp.gui import theme
from flameapp.gui.desk import Desk
from flameapp.gui.docks import Docks
from flameapp.gui.jobs import JobBar
from flameapp.gui.menus import build_menus
from flameapp.gui.monitor_view import MonitorView
from flameapp.gui.preferences import Preferences
from flameapp.gui.profile_box import ProfileBox
from flameapp.gui.questions import Questions
from flameapp.gui.session import Session
from flameapp.gui.translation import switch_language
from flameapp.gui.welcome import Welcome
from flameapp.gui.widgets import Notice, button, column, holding, label
from flameapp.language import tr
from flameapp.resources import SAMPLE_VIDEO
from flameapp.sources.opening import is_feed

FRAME_TICK_MS = 8
SLOW_TICK_S = 0.2
LIVE_SPAN_S = 120.0
P = ParamSpec("P")


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, profile: str | None = None) -> None:
        super().__init__()
        self.desk = Desk(preferences)
        self.desk.before_closing = lambda: self.jobs.stop()
        self.ask = Questions(self)
        self.others: list[Window] = []
        self._zoom = self._slow_ticked = 0.0
        self._session: Session | None = None
        self._told: object = None
        self._remembered: object = None
        switch_language(preferences.text("language"))
        self._build()
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 560)  # or the large text of a large window would keep it from shrinking
        self.choose_profile(profile or preferences.text("profile", "default"))
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=FRAME_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def _build(self) -> None:
        self.notice = Notice()
        self.jobs, self.training = JobBar(self.notice), JobBar(self.notice)
        self.monitor = MonitorView(self.desk.preferences)
        self.monitor.transport.controls.addWidget(button(tr("Export CSV…"), self.ask.export))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.monitor)
        self.setCentralWidget(holding(column(self.notice, self.jobs, self.training, self._pages), 6))
        self.caution, self.activity = label(style="caution"), label(style="muted")
        self.profile_box = ProfileBox(self.desk.preferences)
        self.profile_box.chosen.connect(self.choose_profile)
        self.setStatusBar(QStatusBar())
        self.statusBar().addWidget(self.caution)
        for widget in (self.activity, label(tr("Profile"), "muted"), self.profile_box):
            self.statusBar().addPermanentWidget(widget)
        self.docks = Docks(self)
        build_menus(self)
        self._show_session()

    def set_language(self, language: str) -> None:
        """The widgets are made afresh; what is open goes on."""
        if self.jobs.is_in_the_way() or self.training.is_in_the_way():
            return
        self.desk.preferences.set_text("language", language)
        switch_language(language)
        self.docks.remove()
        self._build()
        self._scale_text()

    def guarded(self, action: Callable[P, object]) -> Callable[P, None]:
        """The action, with its error shown as a notice."""

        def run(*arguments: P.args, **options: P.kwargs) -> None:
            try:
                action(*arguments, **options)
            except FlameappError as error:
                self.notice.say(str(error), fault=True)

        return run

    def open(self, *sources: str, playing: bool = True) -> None:
        if (free := self.free_window()) is not self:
            free.open(*sources, playing=playing)
            return
        self.notice.hide()
        if is_feed(sources[0]):
            self.guarded(self.desk.open_feed)(sources[0])
        else:
            self.desk.open_files([Path(source) for source in sources], playing=playing)
        self._show_session()

    def free_window(self) -> "Window":
        """This one, unless it is watching a feed, which nothing may interrupt."""
        if self.desk.live is None or self.desk.live.finished:
            return self
        self.others = [*(other for other in self.others if other.isVisible()), Window(self.desk.preferences)]
        self.others[-1].resize(self.size() * 0.9)
        self.others[-1].show()
        return self.others[-1]

    def open_sample(self) -> None:
        self.open(str(SAMPLE_VIDEO))

    def open_recent(self, source: str) -> None:
        """A stream's password was not kept, so it is asked for."""
        self.ask.feed(source) if is_url(source) else self.open(*source.split("|"))

    def close_source(self) -> None:
        self.desk.close()
        self._show_session()

    def choose_profile(self, choice: str) -> None:
        """A preset's name or a file; with neither, it asks for a file."""
        self.guarded(self.desk.choose_profile)(choice) if choice else self.ask.profile()
        self._show_profile(force=True)

    @property
    def shown_time_s(self) -> float:
        shown = self.monitor.video.shown
        return shown.record.time_s if shown else 0.0

    def select_from(self) -> None:
        self.monitor.plots.select_from(self.shown_time_s)

    def select_to(self) -> None:
        self.monitor.plots.select_to(self.shown_time_s)

    def _show_session(self) -> None:
        desk, monitor = self.desk, self.monitor
        session = self._session = desk.session
        monitor.transport.player = desk.player
        monitor.transport.setVisible(desk.player is not None)
        monitor.display(None, desk.profile)
        monitor.plots.show_all()
        monitor.plots.select(None)
        self.activity.clear()
        self.setWindowTitle(f"{session.origin.name} – flameapp" if session else "flameapp")
        if (old := self._pages.widget(1)) is not None:
            self._pages.removeWidget(old)
            old.deleteLater()
        if session is None:
            choices = [
                button(tr("Play the rendered sample"), self.open_sample, primary=True),
                button(tr("Open videos or a result…"), self.ask.video),
                button(tr("Watch a camera or stream…"), self.ask.feed),
            ]
            self.welcome = Welcome(choices, desk.preferences.recent("sources"), self.open_recent)
            self._pages.setCurrentIndex(self._pages.addWidget(self.welcome))
        self._slow_ticked = 0.0

    def _show_profile(self, force: bool = False) -> None:
        desk = self.desk
        stored = desk.shown_profile.name if desk.shown_profile is not desk.profile else None
        self.profile_box.show_choice(desk.choice, stored, force)
        texts = [tr("Advisory only: not a safety interlock.")]
        if (stored or desk.choice) in PRESETS:
            texts.append(tr("Thresholds are uncalibrated until your plant's profile is loaded."))
        self.caution.setText("  ".join(texts))

    def _tick(self) -> None:
        desk, monitor = self.desk, self.monitor
        if desk.session is not self._session:
            self._show_session()
        if (session := desk.session) is not None and (feeder := desk.player or desk.live) is not None:
            shown = feeder.tick(monitor.video.canvas, desk.draft)
            monitor.video.previewing = desk.draft is not None
            monitor.display(shown, session.review.profile, desk.draft)
            monitor.transport.refresh(shown and shown.record)
        if time.monotonic() - self._slow_ticked >= SLOW_TICK_S:
            self._slow_ticked = time.monotonic()
            for part in (self.jobs, self.training, self.docks):
                part.refresh()
            for bar in (monitor.live_bar, monitor.alarm_bar):
                bar.refresh(desk.live.monitor if desk.live else None)
            self._show_profile()
            if session is not None:
                self._show_progress(session)

    def _show_progress(self, session: Session) -> None:
        finished, timeline, player = session.finished, session.timeline, self.desk.player
        if finished and self._told is not session:
            self._told = session
            if player is None or not len(timeline):  # a feed that has ended must not go on showing its last state
                self.close_source()
            if session.fault is not None:
                self.notice.say(str(session.fault), fault=True)
        if not len(timeline) or session is not self._session:
            return
        first, last = session.span
        whole = first, max(last, first + (0.5 if player else LIVE_SPAN_S))
        self.monitor.plots.refresh(
            timeline, session.review.profile.rules, whole, whole if player else (whole[1] - LIVE_SPAN_S, whole[1])
        )
        if player is None:
            return
        if self._remembered is not session:
            self._remembered = session
            self.desk.preferences.remember("sources", "|".join(map(str, player.session.opened)))
        share = timeline.column("time_s")[-1] / whole[1]
        if finished:
            self.activity.setText(tr("{:,} frames analysed").format(len(timeline)))
        elif player.waiting:
            self.activity.setText(tr("Analysing up to the place you chose: {:.0%}").format(share))
        else:
            self.activity.setText(tr("Analysing: {:.0%}").format(share))

    def _scale_text(self) -> None:
        self._zoom = theme.zoom_for(self.width(), self.height())
        self.setStyleSheet(theme.style_sheet(self._zoom))
        self.monitor.scale_text(self._zoom)
        self.docks.scale_text(self._zoom)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if theme.zoom_for(self.width(), self.height()) != self._zoom:
            self._scale_text()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        self.choose_profile(paths[0]) if paths[0].lower().endswith(".toml") else self.open(*paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self.training.stop()
        self.desk.close()
        for other in self.others:
            other.close()
