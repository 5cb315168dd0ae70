"""Play, step, seek and speed."""

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QSlider, QStyle, QWidget

from flameapp.analysis.record import Record
from flameapp.gui import theme
from flameapp.gui.player import Player
from flameapp.gui.widgets import button, column, label, row
from flameapp.language import tr
from flameapp.wording import clock_text, position_text

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
STEPS = 100_000


def _bar(x: float) -> list[tuple[float, float]]:
    return [(x, 2), (x + 3, 2), (x + 3, 14), (x, 14)]


_SHAPES: dict[str, list[list[tuple[float, float]]]] = {
    "play": [[(3, 1), (14, 8), (3, 15)]],
    "pause": [_bar(3), _bar(10)],
    "back": [_bar(2), [(14, 2), (6, 8), (14, 14)]],
    "forward": [_bar(11), [(2, 2), (10, 8), (2, 14)]],
}


def _icon(name: str) -> QIcon:
    """Drawn, since the system's own are black on Windows and missing on bare Linux."""
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.TEXT))
        for shape in _SHAPES[name]:
            painter.drawPolygon([QPointF(4 * x, 4 * y) for x, y in shape])
    return QIcon(pixmap)


class SeekBar(QSlider):
    """Jumps to where it is clicked, which a plain slider does not."""

    sought = Signal(float, bool)  # the share of the length, and whether the button is still down

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._report(event, True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._report(event, True)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._report(event, False)

    def _report(self, event: QMouseEvent, dragging: bool) -> None:
        value = QStyle.sliderValueFromPosition(0, STEPS, round(event.position().x()) - 5, self.width() - 10)
        self.sought.emit(value / STEPS, dragging)


class Transport(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.player: Player | None = None
        self._icons = {name: _icon(name) for name in _SHAPES}
        self._showing_pause = False
        self.play = button("", self.toggle, primary=True)
        self.back, self.forward = button("", lambda: self.step(-1)), button("", lambda: self.step(1))
        for control, icon, hint in (
            (self.play, "play", tr("Play or pause (Space)")),
            (self.back, "back", tr("One frame back (Left)")),
            (self.forward, "forward", tr("One frame forward (Right)")),
        ):
            control.setIcon(self._icons[icon])
            control.setToolTip(hint)
            control.setAccessibleName(hint)
        self.bar = SeekBar(Qt.Orientation.Horizontal)
        self.bar.setRange(0, STEPS)
        self.bar.sought.connect(self._sought)
        self.speed = QComboBox()
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self.speed.setToolTip(tr("Speed ( [ and ] )"))
        for control_ in (self.bar, self.speed):
            control_.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.position, self.length = label(), label(style="muted")
        self.controls = row(self.back, self.play, self.forward, self.speed, self.position, None, self.length)
        self.setLayout(column(self.bar, self.controls))

    def scale_text(self, zoom: float) -> None:
        for control in (self.play, self.back, self.forward):
            control.setIconSize(QSize(round(16 * zoom), round(16 * zoom)))

    def refresh(self, record: Record | None) -> None:
        player = self.player
        if player is None:
            return
        player.speed = SPEEDS[self.speed.currentIndex()]
        if player.playing != self._showing_pause:
            self._showing_pause = player.playing
            self.play.setIcon(self._icons["pause" if player.playing else "play"])
        first_s, end_s = player.session.span
        self.bar.setValue(round(STEPS * min(1, (player.position_s - first_s) / max(end_s - first_s, 1e-6))))
        self.position.setText(position_text(record) if record else "")
        self.length.setText(clock_text(end_s - first_s + 0.5))

    def toggle(self) -> None:
        if self.player:
            self.player.toggle()

    def step(self, frames: int) -> None:
        if self.player:
            self.player.step(frames)

    def seek(self, time_s: float) -> None:
        if self.player:
            self.player.seek(time_s)

    def skip(self, seconds: float) -> None:
        if self.player:
            self.player.seek(self.player.position_s + seconds)

    def change_speed(self, steps: int) -> None:
        self.speed.setCurrentIndex(min(max(0, self.speed.currentIndex() + steps), len(SPEEDS) - 1))

    def _sought(self, share: float, dragging: bool) -> None:
        if self.player:
            first_s, end_s = self.player.session.span
            self.player.seek(first_s + share * (end_s - first_s), dragging)
