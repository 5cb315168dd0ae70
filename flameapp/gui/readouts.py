"""The shown frame's figures."""

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from flameapp.analysis.record import Record
from flameapp.gui.widgets import column, label, row
from flameapp.wording import figure, quantity_name

SHOWN = ("flames", "confidence", "area_px", "circularity", "corners", "flicker_hz", "stability")


class Readouts(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.values = {name: label("–", "value") for name in SHOWN}
        layout = row()
        for name, value in self.values.items():
            tile = QFrame()
            tile.setObjectName("tile")
            tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # figures must not push it about
            inside = column(label(quantity_name(name), "muted"), value)
            inside.setContentsMargins(8, 5, 4, 5)
            inside.setSpacing(0)
            tile.setLayout(inside)
            layout.addWidget(
                tile, 6 if name == "area_px" else 5 if name in ("confidence", "circularity", "flicker_hz") else 4
            )
        self.setLayout(layout)

    def show_record(self, record: Record | None) -> None:
        for name, value in self.values.items():
            value.setText(figure(record, name) if record else "–")
