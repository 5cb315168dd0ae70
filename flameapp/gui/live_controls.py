"""What only a live feed has: its buttons, and the bar of alarms."""

import time

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from flameapp.analysis.alarms import Alarm
from flameapp.gui.widgets import button, label, row
from flameapp.language import tr
from flameapp.live.monitor import Monitor
from flameapp.phrases import alarm_name


class LiveBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._monitor: Monitor | None = None
        self.record = button(
            tr("Record"), lambda: self._monitor.record(not self._monitor.recording) if self._monitor else None
        )
        self.snapshot = button(tr("Snapshot"), lambda: self._monitor.snapshot() if self._monitor else None)
        self.status = label(style="muted")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        layout = row(self.record, self.snapshot, self.status)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def refresh(self, monitor: Monitor | None) -> None:
        self._monitor = monitor
        self.setVisible(monitor is not None)
        if monitor is not None:
            self.record.setText(tr("Stop recording") if monitor.recording else tr("Record"))
            status = tr("{status}  ·  {dropped:,} frames dropped  ·  logging to {folder}")
            self.status.setText(
                status.format(status=monitor.feed.status, dropped=monitor.feed.dropped, folder=monitor.folder)
            )


class AlarmBar(QFrame):
    """It blinks until acknowledged, and stays until the cause is gone."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("alarm")
        self._monitor: Monitor | None = None
        self.text = label(style="value", wrap=True)
        self.acknowledge = button(tr("Acknowledge"), lambda: self._monitor.acknowledge() if self._monitor else None)
        layout = row(self.text, self.acknowledge)
        layout.setStretch(0, 1)
        layout.setContentsMargins(14, 6, 8, 6)
        self.setLayout(layout)
        self.hide()

    def refresh(self, monitor: Monitor | None) -> None:
        self._monitor = monitor
        active, waiting = (monitor.alarms.active.copy(), monitor.unacknowledged) if monitor else ({}, frozenset())
        names = [
            alarm_name(alarm) if alarm in active else tr("{} (over)").format(alarm_name(alarm))
            for alarm in Alarm
            if alarm in active or alarm in waiting
        ]
        self.text.setText("   ·   ".join(names))
        self.acknowledge.setEnabled(bool(waiting))
        self.setVisible(bool(names))
        if (lit := bool(waiting) and time.monotonic() % 1.2 < 0.8) != self.property("lit"):
            self.setProperty("lit", lit)
            self.style().polish(self)
