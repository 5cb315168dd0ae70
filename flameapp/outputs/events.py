"""The log of a live feed's alarms and other events."""

from pathlib import Path

from flameapp.analysis.alarms import Alarm, Event, Happening
from flameapp.errors import DataError
from flameapp.tables import number, open_table

EVENT_COLUMNS = ("timestamp", "time_s", "event", "alarm", "detail", "clip")


def events_of(csv: Path) -> Path:
    return csv.with_stem(f"{csv.stem}.events")


def read_events(path: Path) -> list[Event]:
    events = []
    with open_table(path, EVENT_COLUMNS[1:4]) as (header, rows):
        for line, row in rows:
            cells = dict(zip(header, row, strict=False))
            try:
                alarm = Alarm(cells["alarm"]) if cells.get("alarm") else None
                events.append(Event(number(cells["time_s"]), Happening(cells["event"]), alarm, cells.get("detail", "")))
            except (KeyError, ValueError) as error:
                raise DataError(f"{path}, line {line}: {error}") from error
    return events
