"""Chooses the profile."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox

from flameapp.analysis.profile import PRESETS
from flameapp.gui.preferences import Preferences
from flameapp.language import tr


class ProfileBox(QComboBox):
    chosen = Signal(str)  # a preset's name or a file; empty to ask for a file

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: self.chosen.emit(self.itemData(index)))

    def show_choice(self, current: str) -> None:
        self.clear()
        for name in (*PRESETS, *self._preferences.recent("profiles")):
            self.addItem(name if name in PRESETS else Path(name).stem[:40], name)
        self.addItem(tr("Load a profile…"), "")
        self.setCurrentIndex(self.findData(current))
