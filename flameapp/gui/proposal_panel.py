"""Marking stretches, and the rules that the app proposes from them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from flameapp.analysis.proposal import Proposal, Stretch, propose
from flameapp.errors import FlameappError
from flameapp.gui.exports import await_analysis
from flameapp.gui.jobs import Progress
from flameapp.gui.session import Session
from flameapp.gui.widgets import button, column, holding, label, row
from flameapp.language import tr
from flameapp.phrases import rule_names

if TYPE_CHECKING:
    from flameapp.gui.window import Window


class ProposalPanel(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window = window
        self._session: Session | None = None
        self._stretches: list[Stretch] = []
        self.proposal: Proposal | None = None
        self.text = label(style="muted", wrap=True)
        self.accept = button(tr("Accept"), window.guarded(self._accept), primary=True)
        self._answers = holding(row(self.accept, button(tr("Discard"), self._discard)))
        marks = [
            button(text, window.guarded(partial(self.mark, name)))
            for name, text in (("stable", tr("This is stable burning")), ("no_flame", tr("This is no flame")))
        ]
        ends = row(button(tr("Select from here"), window.select_from), button(tr("to here"), window.select_to))
        self.setLayout(column(ends, *marks, self.text, self._answers))

    def mark(self, name: str) -> None:
        window = self._window
        session, selection = window.desk.session, window.monitor.plots.selection
        if session is None or selection is None:
            raise FlameappError(tr("Select a stretch on the timeline first."))
        self.refresh()
        self._stretches = [old for old in self._stretches if old.last_s < selection[0] or old.first_s > selection[1]]
        self._stretches.append(Stretch(*selection, name))
        window.monitor.plots.select(None)
        stretches, profile = list(self._stretches), window.desk.shown_profile

        def work(progress: Progress) -> str:
            await_analysis(session, progress)
            self.proposal = propose(session.timeline, profile, stretches)
            return ""

        window.jobs.start(tr("Working out thresholds"), work)

    def refresh(self) -> None:
        if self._window.desk.session is not self._session:
            self._session = self._window.desk.session
            self._discard()
        proposal = self.proposal
        self._answers.setVisible(proposal is not None)
        self._window.monitor.plots.proposed = proposal and proposal.timeline
        if proposal is None:
            self.text.setText(tr("Select a stretch and say what it is. The app then proposes thresholds."))
            return
        changes = [f"{rule_names()[name]}: {old:g} → {new:g}" for name, (old, new) in proposal.changes.items()]
        effect = tr(
            "Marked frames judged right: {before:.0%} → {after:.0%}. {changed:,} frames change state; "
            "the lower half of the timeline shows how."
        ).format(before=proposal.right_before, after=proposal.right_after, changed=proposal.frames_changed)
        self.text.setText("\n".join([*changes, effect]))

    def _accept(self) -> None:
        if self.proposal is not None:
            self._window.desk.change_profile(self.proposal.profile)
        self.proposal = None

    def _discard(self) -> None:
        self.proposal, self._stretches = None, []
