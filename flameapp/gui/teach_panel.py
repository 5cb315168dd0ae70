"""Marking misjudged frames, and adapting the detector to them."""

import hashlib
import shutil
import tempfile
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from features.box import Box
from flameapp.analysis.profile_file import changed
from flameapp.analysis.view import view_of
from flameapp.errors import FlameappError
from flameapp.files import reported, unused
from flameapp.gui.jobs import Progress
from flameapp.gui.sketch import Points
from flameapp.gui.teaching import run_adaptation
from flameapp.gui.widgets import button, column, label, row
from flameapp.language import tr
from flameapp.training import require_torch
from flameapp.training.marks import MIN_MARKS, Comparison, count_marks, save_mark

if TYPE_CHECKING:
    from flameapp.gui.window import Window


class TeachPanel(QWidget):
    minutes = 4.5

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._marks = window.desk.preferences.folder / "marks"
        self._finished: tuple[Comparison, Path] | None = None
        self.verdict: QDialog | None = None
        self.count = label(style="muted", wrap=True)
        self.no_flame = button(tr("No flame here"), window.guarded(lambda: self._mark([])))
        self.box = button(tr("Box the flame"), self._draw)
        self.adapt = button(tr("Adapt to this camera"), window.guarded(self._adapt))
        afresh = button(tr("Start a new set of marks"), window.guarded(self._set_aside))
        self.setLayout(column(row(self.no_flame, self.box), self.count, self.adapt, afresh))
        self._recount()

    def _recount(self) -> None:
        count = count_marks(self._marks)
        self.count.setText(tr("{} frames marked; about 30 are enough.").format(count))
        self.adapt.setEnabled(count >= MIN_MARKS)

    def _draw(self) -> None:
        if (player := self._window.desk.player) is not None:
            player.pause()
        self._window.monitor.sketch.begin(self._window.guarded(self._mark))

    def _mark(self, points: Points) -> None:
        shown = self._window.monitor.video.shown
        if shown is None or shown.picture is None:
            raise FlameappError(tr("No picture"))
        (width, height), boxes = shown.source_size, []
        view = view_of(shown.source_size, self._window.desk.shown_profile.zones)
        if points:
            xs, ys = zip(*points, strict=True)
            boxes = [
                view.from_source(Box.between(min(xs) * width, min(ys) * height, max(xs) * width, max(ys) * height))
            ]
        picture = view.picture(shown.frame)
        save_mark(self._marks, hashlib.sha256(picture.tobytes()).hexdigest()[:16], picture, boxes)
        self._recount()

    def _set_aside(self) -> None:
        if self._marks.exists():
            with reported(self._marks):
                self._marks.rename(unused(self._marks.with_name(f"marks-{datetime.now():%Y%m%d}")))
        self._recount()

    def _adapt(self) -> None:
        require_torch()
        weights = self._window.desk.shown_profile.detector.weights

        def work(progress: Progress) -> str:
            trial = Path(tempfile.mkdtemp(prefix="flameapp-"))
            try:
                self._finished = run_adaptation(self._marks, weights, trial, self.minutes, progress), trial
            except BaseException:
                shutil.rmtree(trial, ignore_errors=True)
                raise
            return ""

        self._window.training.start(tr("Adapting the detector"), work)

    def refresh(self) -> None:
        if self._finished is None:
            return
        (result, trial), self._finished = self._finished, None
        dialog = self.verdict = QDialog(self._window)
        dialog.setWindowTitle(tr("Adapt to this camera"))
        sheet = QLabel()
        sheet.setPixmap(
            QPixmap(trial / "before-after.jpg").scaledToHeight(280, Qt.TransformationMode.SmoothTransformation)
        )
        text = tr("Right on the {frames} frames kept aside: {before} before (upper row), {after} after (lower row).")
        answers = row(
            None, button(tr("Use the new weights"), dialog.accept, primary=True), button(tr("Discard"), dialog.reject)
        )
        layout = column(
            label(text.format(**result._asdict())),
            sheet,
            label(tr("White: your marks. Green: the detector."), "muted"),
            answers,
        )
        layout.setContentsMargins(12, 12, 12, 12)
        dialog.setLayout(layout)
        dialog.finished.connect(self._window.guarded(lambda accepted: self._decided(trial, bool(accepted))))
        dialog.show()

    def _decided(self, trial: Path, accepted: bool) -> None:
        desk = self._window.desk
        if accepted:
            kept = unused(desk.preferences.folder / "weights" / f"{datetime.now():%Y%m%d-%H%M%S}")
            with reported(kept):
                shutil.copytree(trial, kept)
            desk.change_profile(
                changed(desk.shown_profile, "detector", enabled=True, weights=str(kept / "weights.onnx"))
            )
        shutil.rmtree(trial, ignore_errors=True)
