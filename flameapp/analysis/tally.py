"""Counts of the states, without keeping the records."""

from collections.abc import Callable, Iterable, Iterator

from flameapp.analysis.record import Record, State


class Tally:
    def __init__(self) -> None:
        self.states = dict.fromkeys(State, 0)
        self.last_s = 0.0

    @property
    def frames(self) -> int:
        return sum(self.states.values())

    def counting(self, records: Iterable[Record], on_time: Callable[[float], None]) -> Iterator[Record]:
        """Passes the records on, and tells `on_time` how far they have got."""
        for record in records:
            self.states[record.state] += 1
            self.last_s = record.time_s
            on_time(record.time_s)
            yield record
