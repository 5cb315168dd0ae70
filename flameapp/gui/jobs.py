"""Long work beside the window, with progress and cancel."""

import threading
from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QProgressBar

from flameapp.errors import FlameappError
from flameapp.gui.widgets import Notice, button, label, row
from flameapp.language import tr

Progress = Callable[[float], None]  # takes the share that is done, and raises `Cancelled` when the user says so
Work = Callable[[Progress], str]  # gives the message to show at its end


class Cancelled(Exception):
    pass


class JobBar(QFrame):
    """Runs one job at a time."""

    def __init__(self, notice: Notice) -> None:
        super().__init__()
        self.setObjectName("notice")
        self._notice = notice
        self._thread: threading.Thread | None = None
        self._share, self._cancelled = 0.0, False
        self._outcome = ("", False)
        self.title, self.bar = label(), QProgressBar()
        self.cancel_button = button(tr("Cancel"), self.cancel)
        layout = row(self.title, self.bar, self.cancel_button)
        layout.setContentsMargins(12, 4, 6, 4)
        self.setLayout(layout)
        self.hide()

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def is_in_the_way(self) -> bool:
        """If a job is running, this also tells the user which."""
        if self.busy:
            self._notice.say(tr("Wait for this to finish, or cancel it: {}").format(self.title.text()), fault=True)
        return self.busy

    def start(self, title: str, work: Work) -> None:
        if self.is_in_the_way():
            return
        self._share, self._cancelled = 0.0, False
        self.title.setText(title)
        self._notice.hide()
        self.show()
        self._thread = threading.Thread(target=self._run, args=(work,), name="job")
        self._thread.start()

    def _run(self, work: Work) -> None:
        try:
            self._outcome = work(self._progress), False
        except Cancelled:
            self._outcome = tr("Cancelled. Nothing was written."), False
        except FlameappError as error:
            self._outcome = str(error), True
        except Exception as error:
            self._outcome = repr(error), True
            raise

    def _progress(self, share: float) -> None:
        if self._cancelled:
            raise Cancelled
        self._share = share

    def cancel(self) -> None:
        self._cancelled = True

    def stop(self) -> None:
        """Cancels, and waits until the job has cleaned up."""
        self.cancel()
        if self._thread is not None:
            self._thread.join()
            self.refresh()

    def refresh(self) -> None:
        if self._thread is None:
            return
        self.bar.setValue(round(100 * self._share))
        if not self._thread.is_alive():
            self._thread = None
            self.hide()
            if self._outcome[0]:
                self._notice.say(*self._outcome)
