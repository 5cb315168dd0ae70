"""Small pieces that several panels use."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from flameapp.language import tr


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Plain text always: a file's name must not be read as markup."""
    made = QLabel(text)
    made.setObjectName(style)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    return made


def button(text: str, action: Callable[[], object], primary: bool = False) -> QPushButton:
    made = QPushButton(text)
    made.setObjectName("primary" if primary else "")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click must not take the space bar from play and pause
    made.clicked.connect(lambda: action())
    return made


def row(*items: QWidget | QLayout | None) -> QBoxLayout:
    """None is a stretch."""
    return _filled(QHBoxLayout(), items)


def column(*items: QWidget | QLayout | None) -> QBoxLayout:
    return _filled(QVBoxLayout(), items)


def _filled(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...]) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    return layout


def holding(layout: QLayout, margin: int = 0) -> QWidget:
    widget = QWidget()
    layout.setContentsMargins(margin, margin, margin, margin)
    widget.setLayout(layout)
    return widget


class Notice(QFrame):
    """One message across the window. It never blocks: nobody may be there to click it away."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.text, button(tr("Dismiss"), self.hide))
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    def say(self, message: str, fault: bool = False) -> None:
        self.text.setText(message)
        self.setProperty("fault", fault)
        self.style().polish(self)
        self.show()


def table(titles: Sequence[str]) -> QTableWidget:
    made = QTableWidget(0, len(titles))
    made.setHorizontalHeaderLabels(list(titles))
    made.horizontalHeader().setStretchLastSection(True)
    made.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    made.horizontalHeader().setResizeContentsPrecision(20)
    made.verticalHeader().hide()
    made.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    made.setAlternatingRowColors(True)
    made.setShowGrid(False)
    return made
