"""The state timeline, and the plots under it, on one time axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy, QWidget

from flameapp.analysis.profile import Rules
from flameapp.analysis.timeline import STATES, Timeline
from flameapp.gui import theme
from flameapp.gui.axes import TimeAxis, ValueAxis
from flameapp.gui.widgets import button, column, label, row
from flameapp.language import tr
from flameapp.outputs.decimation import envelope, state_bins
from flameapp.wording import STATE_COLOURS, figure, limits_on, position_text, quantity_name, state_name

MAIN_SERIES = ("area_px", "growth_px_s", "circularity", "corners")
COLOURS = ("#ffab5e", "#6cc4ff", "#b9a3ff", "#7fdca4")
_STATE_LOOKUP = np.array([QColor(c).getRgb() for c in (*(STATE_COLOURS[s] for s in STATES), theme.PANEL)], np.uint8)


class Plots(QWidget):
    seek_asked = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._timeline = Timeline()
        self._rules = Rules()
        self._drawn: object = None
        self._whole = self._default = (0.0, 1.0)
        self._following = True  # until the user zooms or pans
        self.series: Sequence[str] = MAIN_SERIES

        self.view = pg.GraphicsLayoutWidget()
        self.view.setBackground(theme.BACKGROUND)
        self.view.ci.setContentsMargins(0, 0, 6, 0)
        self.axis = TimeAxis()
        self.strip = self._add_plot(0)
        self._states = pg.ImageItem(axisOrder="row-major")
        self.strip.addItem(self._states)
        self.strip.setYRange(0, 2, padding=0)
        self.strip.getAxis("left").setTicks([[]])
        self.panes = [self._add_plot(number) for number in range(1, len(COLOURS) + 1)]
        self.curves = [pg.PlotCurveItem(pen=pg.mkPen(colour), connect="finite") for colour in COLOURS]
        self._titles = [pg.TextItem(color=colour, fill=pg.mkBrush(26, 32, 39, 200)) for colour in COLOURS]
        self._limits = [pg.PlotCurveItem(pen=pg.mkPen(theme.WARNING, dash=(5, 4)), connect="pairs") for _ in COLOURS]
        for pane, curve, title, limits in zip(self.panes, self.curves, self._titles, self._limits, strict=True):
            curve.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)  # the moving cursor need not redraw it
            pane.addItem(curve)
            pane.addItem(limits)
            title.setParentItem(pane.vb)
            title.setZValue(5)
        self.proposed: Timeline | None = None  # its states take the lower half of the strip
        self._band = pg.LinearRegionItem(brush=pg.mkBrush(255, 255, 255, 70), pen=pg.mkPen(theme.TEXT, width=2))
        self.strip.addItem(self._band)
        self._band.hide()
        self._cursors = self._lines(theme.TEXT)
        self._hover_lines = self._lines(theme.MUTED)

        self.hint = label(style="muted")
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.legend = label(style="muted")
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setText(
            " &nbsp;".join(f'<font color="{STATE_COLOURS[s]}">■</font> {state_name(s)}' for s in STATES)
        )
        self.legend.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.header = row(self.legend, button(tr("Show all"), self.show_all))
        self.header.setStretch(0, 1)
        self.setLayout(column(self.header, self.view, self.hint))
        self.show_series(MAIN_SERIES)
        self.view.scene().sigMouseClicked.connect(self._clicked)
        self.view.scene().sigMouseMoved.connect(lambda at: self._hover(self._time_at(at)))

    def _add_plot(self, number: int) -> Any:
        last = number == len(COLOURS)
        axes = {"left": ValueAxis("left")} | ({"bottom": self.axis} if last else {})
        plot = self.view.addPlot(number, 0, axisItems=axes, enableMenu=False)
        plot.hideButtons()
        plot.disableAutoRange()
        plot.setMouseEnabled(x=True, y=False)
        plot.showAxis("bottom", last)
        plot.vb.setBackgroundColor(theme.PANEL)
        plot.vb.sigRangeChangedManually.connect(lambda: self.show_span(*plot.vb.viewRange()[0]))
        for axis in axes.values():
            axis.setPen(theme.LINE)
            axis.setTextPen(theme.MUTED)
            axis.setStyle(maxTickLevel=0)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        return plot

    def _lines(self, colour: str) -> list[Any]:
        lines = [pg.InfiniteLine(pen=pg.mkPen(colour)) for _ in range(len(self.panes) + 1)]
        for plot, line in zip([self.strip, *self.panes], lines, strict=True):
            plot.addItem(line)
        return lines

    def scale_text(self, zoom: float) -> None:
        font = QFont(self.font())
        font.setPixelSize(round(12 * zoom))
        for plot in (self.strip, *self.panes):
            plot.getAxis("left").setTickFont(font)
            plot.getAxis("left").setWidth(46 * zoom)
        for title, curve, colour in zip(self._titles, self.curves, COLOURS, strict=True):
            title.setFont(font)
            curve.setPen(pg.mkPen(colour, width=int(zoom)))
        for line in self._cursors:
            line.setPen(pg.mkPen(theme.TEXT, width=int(zoom)))
        self.axis.setTickFont(font)
        self.axis.setHeight(20 * zoom)
        self.axis.label_width = 75 * zoom
        self.view.ci.layout.setRowFixedHeight(0, 32 * zoom)
        self.view.ci.setSpacing(5 * zoom)

    def show_series(self, names: Sequence[str]) -> None:
        self.series = names
        self._hover(None)

    @property
    def selection(self) -> tuple[float, float] | None:
        """The selected stretch of time. Its ends can be dragged on the timeline."""
        first, last = self._band.getRegion()
        return (first, last) if self._band.isVisible() else None

    def select(self, span: tuple[float, float] | None) -> None:
        self._band.setVisible(span is not None)
        self._band.setRegion(span or (0, 0))

    def select_from(self, time_s: float) -> None:
        last = (self.selection or self._whole)[1]
        self.select((time_s, last if last > time_s else self._whole[1]))

    def select_to(self, time_s: float) -> None:
        first = (self.selection or self._whole)[0]
        self.select((first if first < time_s else self._whole[0], time_s))

    def show_all(self) -> None:
        self._following = True

    def show_span(self, first_s: float, last_s: float) -> None:
        width = max(0.5, min(last_s - first_s, self._whole[1] - self._whole[0]))
        first_s = max(self._whole[0], min(first_s, self._whole[1] - width))
        self._following = self._default == self._whole and width >= self._whole[1] - self._whole[0]
        self._set_span(first_s, first_s + width)
        self._draw()

    @property
    def span(self) -> tuple[float, float]:
        first, last = self.strip.vb.viewRange()[0]
        return first, last

    def _set_span(self, first_s: float, last_s: float) -> None:
        for plot in (self.strip, *self.panes):
            plot.setXRange(first_s, last_s, padding=0)

    def refresh(
        self, timeline: Timeline, rules: Rules, whole: tuple[float, float], default: tuple[float, float]
    ) -> None:
        """`whole` is the time that can be reached, and `default` what is shown until the user zooms."""
        self._timeline, self._rules, self._whole, self._default = timeline, rules, whole, default
        if self._following and self.span != default:
            self._set_span(*default)
        self._draw()

    def set_cursor(self, time_s: float) -> None:
        first, last = self.span
        was = self._cursors[0].value()
        if not self._following and first <= was <= last and not first <= time_s <= last:
            self.show_span(time_s - 0.1 * (last - first), time_s + 0.9 * (last - first))  # turn the page
        if abs(time_s - was) * self.view.width() >= last - first:
            for line in self._cursors:
                line.setValue(time_s)

    def _draw(self) -> None:
        timeline, (first, last) = self._timeline, self.span
        count = len(timeline)
        times = timeline.column("time_s", count)
        start, stop = max(0, times.searchsorted(first) - 1), min(count, times.searchsorted(last) + 1)
        bins = max(50, int(self.strip.vb.width()))
        picture = (
            timeline,
            start,
            stop,
            first,
            last,
            bins,
            self.series,
            self._rules,
            self.proposed,
            timeline.day_offset_s,
        )
        if picture == self._drawn:
            return
        self._drawn = picture
        self.axis.day_offset_s = timeline.day_offset_s
        states = state_bins(times, timeline.column("state", count), np.linspace(first, last, bins + 1))
        if (proposed := self.proposed) is not None:
            edges = np.linspace(first, last, bins + 1)
            states[1] = state_bins(proposed.column("time_s"), proposed.column("state"), edges)[1]
        self._states.setImage(_STATE_LOOKUP[states[::-1]], autoLevels=False, rect=QRectF(first, 0, last - first, 2))
        for name, pane, curve, lines in zip(self.series, self.panes, self.curves, self._limits, strict=True):
            strokes = bins // max(1, curve.opts["pen"].width())  # gaps between them would draw a false pattern
            x, y = envelope(times[start:stop], timeline.column(name, count)[start:stop], strokes)
            curve.setData(x, y)
            limits = limits_on(name, self._rules)
            lines.setData(np.tile([first, last], len(limits)), np.repeat(limits, 2))
            known = np.concatenate([y[np.isfinite(y)], limits, [0]])
            low, high = known.min(), known.max() or 1
            pane.setYRange(low - 0.04 * (high - low), high + 0.3 * (high - low), padding=0)

    def _time_at(self, at: QPointF) -> float | None:
        time_s = float(self.strip.vb.mapSceneToView(at).x())
        return time_s if self.span[0] <= time_s <= self.span[1] else None

    def _clicked(self, click: Any) -> None:
        time_s = self._time_at(click.scenePos())
        if time_s is None or click.button() != Qt.MouseButton.LeftButton:
            return
        if click.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._cursors[0].value(), time_s))
            self.select((first, last))
        else:
            self.seek_asked.emit(time_s)

    def _hover(self, time_s: float | None) -> None:
        timeline = self._timeline
        record = None
        if time_s is not None and len(timeline) and time_s <= timeline.column("time_s")[-1] + 1:
            record = timeline[timeline.row_at(time_s)]
        for line in self._hover_lines:
            line.setVisible(record is not None)
            line.setValue(record.time_s if record else 0)
        for name, title in zip(self.series, self._titles, strict=True):
            title.setText(quantity_name(name) + (f":  {figure(record, name)}" if record else ""))
        if record is None:
            self.hint.setText(tr("Click to seek, Shift+click to select, scroll to zoom, drag to pan"))
        else:
            self.hint.setText(f"{position_text(record)}  ·  {state_name(record.state)}")

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)
