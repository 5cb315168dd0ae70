"""A timeline together with the heats and alarms that follow from it."""

from flameapp.analysis.alarms import AlarmWatch, Event
from flameapp.analysis.profile import Profile
from flameapp.analysis.record import Record
from flameapp.analysis.rules import judge_for
from flameapp.analysis.timeline import Timeline


class Review:
    def __init__(
        self, profile: Profile, earlier: Timeline | None = None, judge: bool = True, still: bool = False
    ) -> None:
        """Starts from the `earlier` records, judged afresh by this profile unless `judge` is off."""
        self.profile = profile
        self._judge = judge_for(profile.rules, still)
        self._alarms = AlarmWatch(profile)
        self.blows = self._alarms.blows
        self.events: list[Event] = []
        self.timeline = Timeline() if earlier is None else earlier.judged(self._judge) if judge else earlier
        for verdict in self.timeline.verdicts():
            self.events += self._alarms.add(*verdict)

    def add(self, record: Record) -> None:
        """Only the record's measurements count; this review's rules give the state."""
        state, reason, stability = self._judge(record.time_s, record.measures)
        self.events += self._alarms.add(record.time_s, state, reason, record.measures)
        self.timeline.append(record._replace(state=state, reason=reason, stability=stability))
