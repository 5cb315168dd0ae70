"""What the window remembers from one start to the next."""

from pathlib import Path

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

MAX_RECENT = 8


class Preferences:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or user_config_path("flameapp", appauthor=False)
        self._store = QSettings(str(self.folder / "window.ini"), QSettings.Format.IniFormat)

    def text(self, key: str, default: str = "") -> str:
        return str(self._store.value(key, default))

    def set_text(self, key: str, value: str) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def recent(self, key: str) -> list[str]:
        return self.text(key).splitlines()

    def remember(self, key: str, item: str) -> None:
        self.set_text(key, "\n".join([item, *(other for other in self.recent(key) if other != item)][:MAX_RECENT]))
