"""The panels beside the instrument, and the buttons that show them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QWidget

from flameapp.gui.alarms_panel import AlarmsPanel
from flameapp.gui.heats_panel import HeatsPanel
from flameapp.gui.setup_panel import SetupPanel
from flameapp.gui.widgets import button, holding, row
from flameapp.language import tr

if TYPE_CHECKING:
    from flameapp.gui.window import Window


class Docks:
    """One at a time, so that the picture keeps its room on a small screen."""

    def __init__(self, window: "Window") -> None:
        self._window = window
        self.heats, self.alarms, self.setup = HeatsPanel(window), AlarmsPanel(window), SetupPanel(window)
        self._docks: dict[QWidget, QDockWidget] = {}
        self.buttons = {}
        for panel, title in (
            (self.heats, tr("Heats")),
            (self.alarms, tr("Alarms")),
            (self.setup, tr("Set up the camera")),
        ):
            dock = self._docks[panel] = QDockWidget(title)
            dock.setTitleBarWidget(QWidget())
            dock.setWidget(panel)
            panel.setContentsMargins(6, 0, 6, 4)
            area = (
                Qt.DockWidgetArea.RightDockWidgetArea if panel is self.setup else Qt.DockWidgetArea.BottomDockWidgetArea
            )
            window.addDockWidget(area, dock)
            dock.hide()
            self.buttons[panel] = button(title, partial(self.toggle, panel))
            self.buttons[panel].setCheckable(True)
        self.corner = holding(row(*self.buttons.values()))
        self.corner.setContentsMargins(0, 3, 6, 0)

    def toggle(self, panel: QWidget) -> None:
        for each, dock in self._docks.items():
            dock.setVisible(each is panel and dock.isHidden())
            self.buttons[each].setChecked(not dock.isHidden())  # type: ignore[index]
        sizes = [self._docks[panel]], [self._window.height() // 4], Qt.Orientation.Vertical
        QTimer.singleShot(0, panel, lambda: self._window.resizeDocks(*sizes))  # once it has been laid out
        self.refresh()

    def refresh(self) -> None:
        self.setup.refresh()
        for panel in (self.heats, self.alarms):
            if panel.isVisible():
                panel.refresh()

    def scale_text(self, zoom: float) -> None:
        self.setup.setFixedWidth(round(300 * zoom))

    def remove(self) -> None:
        self.corner.deleteLater()
        self.corner.hide()
        for dock in self._docks.values():
            self._window.removeDockWidget(dock)
            dock.deleteLater()
