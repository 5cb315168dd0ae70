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
        self._showing: object = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: self.chosen.emit(self.itemData(index)))

    def show_choice(self, current: str, stored: str | None, force: bool) -> None:
        """`stored` is the name of the profile that an opened result was made with."""
        if (current, stored) == self._showing and not force:
            return
        self._showing = current, stored
        self.clear()
        for name in (*PRESETS, *self._preferences.recent("profiles")):
            self.addItem(name if name in PRESETS else Path(name).stem[:40], name)
        self.addItem(tr("Load a profile…"), "")
        self.setPlaceholderText(tr("{} (saved)").format(stored and stored[:40]))
        self.setCurrentIndex(-1 if stored else self.findData(current))
