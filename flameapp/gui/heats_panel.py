"""The table of heats."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QTableWidgetItem, QWidget

from flameapp.analysis.heats import Edits, Kind, Span, figures
from flameapp.errors import FlameappError
from flameapp.gui.comparison import Comparison
from flameapp.gui.exports import export_csv, export_heats
from flameapp.gui.widgets import button, column, row, table
from flameapp.language import tr
from flameapp.phrases import heat_cells, heat_titles, kind_names

if TYPE_CHECKING:
    from flameapp.gui.window import Window

NUMBER, NOTE = 1, 11


class HeatsPanel(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._spans: list[Span] = []
        self._review: object = None
        self.table = table(heat_titles())
        self.table.cellClicked.connect(self._jump)
        self.table.itemChanged.connect(window.guarded(self._typed))
        relabel, kinds = button(tr("Relabel"), lambda: None), QMenu(self)
        for kind, name in kind_names().items():
            kinds.addAction(name, window.guarded(partial(self.relabel, kind)))
        relabel.setMenu(kinds)
        buttons = row(
            button(tr("Compare"), window.guarded(self.compare)),
            button(tr("Merge"), window.guarded(self.merge)),
            button(tr("Split at this frame"), window.guarded(self.split)),
            relabel,
            None,
            button(tr("Export this heat…"), window.guarded(self._export_one)),
            button(tr("Export the table…"), self.export_table),
        )
        self.setLayout(column(self.table, buttons))

    def refresh(self) -> None:
        session = self._window.desk.session
        if self.table.state() == self.table.State.EditingState:
            return
        spans, review = (session.spans, session.review) if session else ([], None)
        unchanged = self._spans if (review, session and session.origin) == self._review else []
        self.table.blockSignals(True)
        self.table.setRowCount(len(spans))
        for line, span in enumerate(spans):
            if review is not None and unchanged[line : line + 1] != [span]:
                for place, text in enumerate(heat_cells(figures(review.timeline, review.events, span))):
                    cell = QTableWidgetItem(text)
                    if place in (NUMBER, NOTE):
                        cell.setToolTip(tr("Double-click to type"))
                    else:
                        cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.table.setItem(line, place, cell)
        self.table.blockSignals(False)
        if spans != self._spans:
            for place in range(NOTE):
                self.table.resizeColumnToContents(place)
        self._spans, self._review = spans, (review, session and session.origin)

    def _chosen(self, at_least: int = 1) -> list[Span]:
        chosen = [
            self._spans[line] for line in sorted(index.row() for index in self.table.selectionModel().selectedRows())
        ]
        if len(chosen) < at_least:
            raise FlameappError(
                tr("Select a row first.") if at_least == 1 else tr("Select two or more rows, with Ctrl.")
            )
        return chosen

    def _edit(self, change: Callable[[Edits], Edits]) -> None:
        if (session := self._window.desk.session) is not None:
            session.edit(change(session.edits))

    def _jump(self, line: int) -> None:
        span = self._spans[line]
        self._window.monitor.transport.seek(span.start_s)
        self._window.monitor.plots.select((span.start_s, span.end_s))

    def _typed(self, cell: QTableWidgetItem) -> None:
        span, text = self._spans[cell.row()], cell.text()
        self._edit(
            lambda edits: edits.put(replace(span, number=text) if cell.column() == NUMBER else replace(span, note=text))
        )

    def relabel(self, kind: Kind) -> None:
        self._edit(lambda edits: edits.put(*(replace(span, kind=kind) for span in self._chosen())))

    def merge(self) -> None:
        chosen = self._chosen(2)
        between = [span for span in self._spans if chosen[0].start_s <= span.start_s <= chosen[-1].start_s]
        self._edit(lambda edits: edits.merge(between))

    def split(self) -> None:
        time_s = self._window.shown_time_s
        span = next((span for span in self._spans if span.start_s < time_s < span.end_s), None)
        if span is None:
            raise FlameappError(tr("Go to a frame inside a heat first."))
        self._edit(lambda edits: edits.split(span, time_s))

    def compare(self) -> None:
        chosen = self._chosen(0)
        spans = chosen if len(chosen) > 1 else [span for span in self._spans if span.kind == "heat"] or self._chosen(2)
        if (session := self._window.desk.session) is not None:
            self.comparison = Comparison(self._window, session.timeline, spans)
            self.comparison.show()

    def _export_one(self) -> None:
        span = self._chosen()[0]
        self._window.ask.export(export_csv, "CSV (*.csv)", f"-{span.start_s:.0f}s.csv", (span.start_s, span.end_s))

    def export_table(self) -> None:
        self._window.ask.export(export_heats, "Excel (*.xlsx);;CSV (*.csv)", "-heats.xlsx")
