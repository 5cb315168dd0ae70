"""The instrument itself: banner, video, figures and plots. It shows what it is given, and decides nothing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QPushButton, QSplitter, QWidget

from flameapp.analysis.profile import Profile
from flameapp.gui.banner import Banner
from flameapp.gui.live_controls import AlarmBar, LiveBar
from flameapp.gui.plots import MAIN_SERIES, Plots
from flameapp.gui.preferences import Preferences
from flameapp.gui.readouts import Readouts
from flameapp.gui.shown import Shown
from flameapp.gui.sketch import Sketch
from flameapp.gui.transport import Transport
from flameapp.gui.video_view import DEFAULT_LAYERS, VideoView, layer_names
from flameapp.gui.widgets import button, column, holding, row
from flameapp.language import tr

RULE_SERIES = ("swing", "dip", "churn", "support")


class MonitorView(QWidget):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.banner, self.video, self.readouts = Banner(), VideoView(), Readouts()
        self.transport, self.plots = Transport(), Plots()
        self.live_bar, self.alarm_bar, self.sketch = LiveBar(), AlarmBar(), Sketch(self.video)
        self.plots.seek_asked.connect(self.transport.seek)

        self.series = QComboBox()
        self.series.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.series.addItems([tr("Flame features"), tr("Rule limits")])
        self.series.currentIndexChanged.connect(lambda index: self.plots.show_series((MAIN_SERIES, RULE_SERIES)[index]))
        self.plots.header.insertWidget(1, self.series)

        self.video.layers = set(preferences.text("layers", " ".join(DEFAULT_LAYERS)).split())
        self.switches = {name: self._switch(name, text) for name, text in layer_names().items()}
        self.left = column(self.video, row(*self.switches.values(), None), self.readouts, self.transport, self.live_bar)
        self._splitter = QSplitter()
        self._splitter.setChildrenCollapsible(False)
        self._splitter.addWidget(holding(self.left))
        self._splitter.addWidget(self.plots)
        self._splitter.setSizes([5400, 4600])
        self.setLayout(column(self.banner, self.alarm_bar, self._splitter))
        self.layout().setStretchFactor(self._splitter, 1)  # type: ignore[union-attr]

    def _switch(self, name: str, text: str) -> QPushButton:
        def flip() -> None:
            self.video.layers ^= {name}
            self._preferences.set_text("layers", " ".join(sorted(self.video.layers)))
            self.video.update()

        switch = button(text, flip)
        switch.setCheckable(True)
        switch.setChecked(name in self.video.layers)
        switch.setMinimumWidth(30)
        return switch

    def scale_text(self, zoom: float) -> None:
        self.banner.setFixedHeight(round(76 * zoom))
        self._splitter.setHandleWidth(round(8 * zoom))
        self.plots.scale_text(zoom)
        self.transport.scale_text(zoom)

    def display(self, shown: Shown | None, profile: Profile, preview: Profile | None = None) -> None:
        if shown is not None and shown is self.video.shown:
            return
        self.video.profile = preview or profile
        self.video.display(shown)
        self.readouts.show_record(shown and shown.record)
        if shown is None:
            self.banner.show_waiting(tr("Opening…"))
        else:
            self.banner.show_record(shown.record, profile.rules)
            self.plots.set_cursor(shown.record.time_s)
