"""The list of alarms and other events."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTableWidgetItem, QWidget

from flameapp.analysis.alarms import Event, Happening
from flameapp.files import reported
from flameapp.gui.widgets import button, column, holding, row, table
from flameapp.language import tr
from flameapp.live.clip_store import is_locked, mark
from flameapp.phrases import event_text
from flameapp.wording import when_text

if TYPE_CHECKING:
    from flameapp.gui.window import Window

MAX_LINES = 200


class AlarmsPanel(QWidget):
    """The newest is at the top."""

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._events: list[Event] = []
        self.table = table([tr("Time"), tr("Event"), tr("Clip")])
        self.table.setEditTriggers(self.table.EditTrigger.NoEditTriggers)
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.table.cellClicked.connect(lambda line: window.monitor.transport.seek(self._events[line].time_s))
        self.setLayout(column(self.table))

    def refresh(self) -> None:
        desk = self._window.desk
        lines: list[tuple[Event, str, Path | None]] = []
        events = desk.session.review.events[-MAX_LINES:][::-1] if desk.session else []
        if events == self._events:
            return
        if desk.live is not None:
            notices = list(desk.live.notices.copy())[-MAX_LINES:][::-1]
            lines = [(event, f"{timestamp:%Y-%m-%d %H:%M:%S}", clip) for event, timestamp, clip in notices]
        elif desk.session is not None and len(timeline := desk.session.timeline):
            lines = [(event, when_text(timeline[timeline.row_at(event.time_s)]), None) for event in events]
        events = [event for event, _, _ in lines]
        added = events.index(self._events[0]) if self._events and self._events[0] in events else len(events)
        if events[added:] != self._events[: len(events) - added]:
            added = len(events)
        self.table.setRowCount(len(events) - added)
        for event, when, clip in reversed(lines[:added]):
            self._insert(event, when, clip)
        self.table.resizeColumnToContents(0)
        self._events = events

    def _insert(self, event: Event, when: str, clip: Path | None) -> None:
        self.table.insertRow(0)
        for place, text in enumerate((when, event_text(event))):
            cell = QTableWidgetItem(text)
            if event.what in (Happening.RAISED, Happening.FAILED):
                cell.setForeground(QColor("#ff8a80"))
            self.table.setItem(0, place, cell)
        if clip is not None:
            keep = QCheckBox(tr("Lock"))
            keep.setToolTip(tr("A locked clip is never deleted"))
            keep.setChecked(event.what is Happening.SAVED or (clip.exists() and is_locked(clip)))
            keep.setEnabled(clip.suffix == ".ts")
            keep.toggled.connect(self._window.guarded(partial(_lock, clip)))
            self.table.setCellWidget(
                0, 2, holding(row(button(tr("Open"), partial(self._window.open, str(clip))), keep, None))
            )


def _lock(clip: Path, locked: bool) -> None:
    with reported(clip):
        mark(clip, locked=locked)
