"""Setting up a camera: zones, mask and rules."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QScrollArea, QSlider

from flameapp.analysis.profile import Profile
from flameapp.analysis.profile_file import changed
from flameapp.gui.proposal_panel import ProposalPanel
from flameapp.gui.sketch import Points
from flameapp.gui.teach_panel import TeachPanel
from flameapp.gui.widgets import button, column, holding, label, row
from flameapp.language import tr
from flameapp.phrases import rule_names

if TYPE_CHECKING:
    from flameapp.gui.window import Window


class SetupPanel(QScrollArea):
    def __init__(self, window: "Window") -> None:
        super().__init__(widgetResizable=True)
        self._window, self._desk = window, window.desk
        self._showing: Profile | None = None
        titles = {"mouth": tr("Mouth"), "spill": tr("Spill zone"), "exclude": tr("Exclude"), "safety": tr("Hard hats")}
        self.zone_buttons = {kind: button(title, partial(self._draw, kind)) for kind, title in titles.items()}
        mouth, spill, exclude, safety = self.zone_buttons.values()
        self.detector = QCheckBox(tr("Use the detector"))
        self.detector.clicked.connect(lambda on: self._try("detector", enabled=on))

        mask = QFormLayout()
        self.sliders: dict[str, QSlider] = {}
        for name, title, top in (
            ("first_hue", tr("Hue from"), 360),
            ("last_hue", tr("Hue to"), 360),
            ("min_saturation", tr("Saturation"), 100),
            ("min_value", tr("Brightness"), 100),
            ("contrast", tr("Contrast"), 90),
        ):
            slider = self.sliders[name] = QSlider(Qt.Orientation.Horizontal)
            slider.setMaximum(top)
            slider.valueChanged.connect(self._mask_moved)
            mask.addRow(title, slider)
        self.white = QCheckBox(tr("Count the white core"))
        self.white.clicked.connect(self._mask_moved)
        self.apply = button(tr("Apply"), window.guarded(lambda: self._desk.change_profile(self._profile)), primary=True)
        self.discard = button(tr("Discard"), lambda: setattr(self._desk, "draft", None))

        rules = QFormLayout()
        self.limits: dict[str, QDoubleSpinBox] = {}
        for name, title in rule_names().items():
            decimals = {"min_area_share": 4, "min_churn": 3}.get(name, 2)
            limit = self.limits[name] = QDoubleSpinBox(decimals=decimals, singleStep=10**-decimals, maximum=1)
            limit.setKeyboardTracking(False)
            limit.valueChanged.connect(window.guarded(partial(self._set_rule, name)))
            rules.addRow(title, limit)

        self.proposal, self.teach = ProposalPanel(window), TeachPanel(window)
        layout = column(
            label(tr("1. Draw zones on the picture"), "heading"),
            row(mouth, spill, exclude),
            row(safety, button(tr("Clear zones"), self._clear_zones)),
            self.detector,
            label(tr("2. Adjust the mask"), "heading"),
            mask,
            self.white,
            row(self.apply, self.discard),
            label(tr("3. Show it what is right"), "heading"),
            self.proposal,
            rules,
            label(tr("4. Save"), "heading"),
            button(tr("Save the profile as…"), window.ask.save_profile),
            label(tr("If the detector misjudges frames"), "heading"),
            self.teach,
            None,
        )
        self.setWidget(holding(layout, 6))

    @property
    def _profile(self) -> Profile:
        return self._desk.draft or self._desk.shown_profile

    def refresh(self) -> None:
        self.proposal.refresh()
        self.teach.refresh()
        for control in (self.apply, self.discard):
            control.setEnabled(self._desk.draft is not None)
        if (profile := self._profile) is self._showing:
            return
        self._showing = None  # so that the controls' own signals change nothing
        mask = profile.mask
        positions = (*mask.hues, 100 * mask.min_saturation, 100 * mask.min_value, 100 * mask.contrast)
        for slider, position in zip(self.sliders.values(), positions, strict=True):
            slider.setValue(round(position))
        self.white.setChecked(mask.white_core)
        self.detector.setChecked(profile.detector.enabled)
        for name, limit in self.limits.items():
            limit.setValue(getattr(profile.rules, name))
        self._showing = profile

    def _try(self, section: str, **values: Any) -> None:
        """Zones and mask need the video analysed again, so they wait for Apply."""
        self._desk.draft = changed(self._profile, section, **values)

    def _draw(self, kind: str) -> None:
        def drawn(points: Points) -> None:
            if kind == "safety":
                self._try("safety", enabled=True, zone=points)
            else:
                self._try("zones", **{kind: [*self._profile.zones.exclude, points] if kind == "exclude" else points})

        self._window.monitor.sketch.begin(self._window.guarded(drawn))

    def _clear_zones(self) -> None:
        self._try("zones", mouth=(), spill=(), exclude=())
        self._try("safety", enabled=False, zone=())

    def _mask_moved(self) -> None:
        if self._showing is not None:
            first, last, *shares = (slider.value() for slider in self.sliders.values())
            values = dict(zip(list(self.sliders)[2:], (share / 100 for share in shares), strict=True))
            self._try("mask", hues=(first, last), white_core=self.white.isChecked(), **values)

    def _set_rule(self, name: str, value: float) -> None:
        if self._showing is not None:
            draft = self._desk.draft
            self._desk.change_profile(changed(self._desk.shown_profile, "rules", **{name: value}))
            self._desk.draft = draft and changed(draft, "rules", **{name: value})
            self._window.monitor.series.setCurrentIndex(1)
