"""Reads a saved result back, also after a spreadsheet has saved it its own way."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from operator import itemgetter
from pathlib import Path

from flameapp.analysis.profile import Profile
from flameapp.analysis.profile_file import parse_profile
from flameapp.analysis.record import Flame, Measures, Reason, Record, State
from flameapp.analysis.review import Review
from flameapp.analysis.timeline import Timeline
from flameapp.errors import DataError, SourceError
from flameapp.outputs.companion import FORMAT, Origin, companion_of
from flameapp.outputs.events import events_of, read_events
from flameapp.sources.base import Recording
from flameapp.sources.frame import Landmark
from flameapp.sources.opening import VIDEO_SUFFIXES, open_recording
from flameapp.tables import open_table

MAX_ROWS = 10_000_000
MAX_TIME_S = 1e9
_NUMBERS = ("frame", "time_s", "stability", *Measures._fields)
_WHOLE = itemgetter(0, *(_NUMBERS.index(name) for name in ("area_px", "x", "width")))
_EXCEL_EPOCH = datetime(1899, 12, 30)


@dataclass(frozen=True)
class Stored:
    origin: Origin  # its paths are those that are at hand
    review: Review
    can_rejudge: bool  # it has every measurement, and the profile that made them

    def open_video(self) -> Recording | None:
        with suppress(SourceError):
            return open_recording(self.origin.paths, self.origin.fps) if self.origin.paths else None
        return None


def read_result(csv: Path, on_row: Callable[[int], None] = lambda rows: None) -> Stored:
    origin, extras = _read_companion(csv)
    timeline = Timeline()
    with open_table(csv, ("frame", "time_s", "state")) as (header, rows):
        records = _records(csv, header, rows, origin.start if origin else None)
        last_s, in_order = -math.inf, True
        for record in records:
            flames, landmark = extras.get(record.frame, ((), None))
            timeline.append(record._replace(flames=flames, landmark=landmark) if flames or landmark else record)
            in_order, last_s = in_order and record.time_s >= last_s, record.time_s
            on_row(len(timeline))
            if len(timeline) > MAX_ROWS:
                raise DataError(f"{csv} is past the limit of {MAX_ROWS:,} rows")
    if not len(timeline):
        raise DataError(f"{csv} has no rows")
    if not in_order:  # somebody sorted the sheet
        unsorted, timeline = timeline, Timeline()
        for record in sorted(unsorted.records(), key=itemgetter(1, 0)):
            timeline.append(record)
    if origin is not None:  # also those of frames that are not in the CSV
        timeline.landmarks = sorted({*origin.landmarks, *(mark for _, mark in extras.values() if mark)})
    can_rejudge = origin is not None and set(Measures._fields) <= set(header)
    origin = origin or Origin(csv.name, (), Profile(name="unknown"))
    review = Review(origin.profile, timeline, judge=False)
    if events_of(csv).is_file():  # what really happened, oxygen signal and all
        review.events = read_events(events_of(csv))
    return Stored(replace(origin, paths=_at_hand(csv, origin.paths)), review, can_rejudge)


def _records(
    csv: Path, header: list[str], rows: Iterator[tuple[int, list[str]]], start: datetime | None
) -> Iterator[Record]:
    """`start` is the first row's time of day, for when a spreadsheet has mangled the timestamps."""
    numbers, texts = (
        itemgetter(*(header.index(name) if name in header else -1 for name in names))
        for names in (_NUMBERS, ("state", "reason", "timestamp"))
    )
    states, reasons = ({member.value: member for member in kind} for kind in (State, Reason))
    padding, first_s = [""] * (len(header) + 1), None
    for line, row in rows:
        row += padding[min(len(row), len(header)) :]
        cells = numbers(row)
        try:
            values = [float(cell.replace(",", ".")) if cell else math.nan for cell in cells]
        except ValueError:
            values = [_number(cell, name, f"{csv}, line {line}") for cell, name in zip(cells, _NUMBERS, strict=True)]
        state, reason, stamp = (text.strip() for text in texts(row))
        frame, time_s = values[:2]
        if not (0 <= frame <= 2**40 and 0 <= time_s <= MAX_TIME_S) or any(map(math.isinf, values)):
            raise DataError(f"{csv}, line {line}: frame and time_s must be numbers from 0 up, and no number infinite")
        if any(value % 1 > 0 for value in _WHOLE(values)):
            raise DataError(f"{csv}, line {line}: a count has decimals; save it without thousands separators")
        if state.lower() not in states or (reason and reason.lower() not in reasons):
            raise DataError(f"{csv}, line {line}: unknown state or reason: {state!r}, {reason!r}")
        timestamp = _exact_time(stamp)
        if first_s is None:
            first_s, start = time_s, timestamp or start or _spreadsheet_time(stamp)
        timestamp = timestamp or (start and start + timedelta(seconds=time_s - first_s))
        verdict = states[state.lower()], reasons.get(reason.lower(), Reason.UNSTATED), values[2]
        yield Record(int(frame), time_s, timestamp, *verdict, Measures._make(values[3:]), ())  # type: ignore[arg-type]


def _number(cell: str, name: str, where: str) -> float:
    text = cell.strip().replace(",", ".")
    try:
        return math.nan if not text else float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise DataError(f"{where}: {name} is {cell!r}, which is no plain number") from None


def _exact_time(text: str) -> datetime | None:
    with suppress(ValueError):
        if len(text) > 19 and (exact := datetime.fromisoformat(text)).tzinfo is not None and 1980 < exact.year < 2500:
            return exact
    return None


def _spreadsheet_time(text: str) -> datetime | None:
    """Local time. A date that could be read two ways gives no time of day, rather than a wrong one."""
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{5}[.,]\d+", text):
            return (_EXCEL_EPOCH + timedelta(days=float(text.replace(",", ".")))).astimezone()
        if parts := re.fullmatch(
            r"(\d+)([-/.年])(\d+)[-/.月](\d+)\D+(\d+):(\d+)(?::(\d+(?:[.,]\d+)?))? ?([AP]M)?", text
        ):
            a, b, c, hour, minute = map(int, parts.group(1, 3, 4, 5, 6))
            day_first = parts[2] == "." or a > 12
            if a > 31 or day_first or b > 12 or a == b:
                year, month, day = (a, b, c) if a > 31 else (c, b, a) if day_first else (c, a, b)
                hour = hour % 12 + 12 * (parts[8] == "PM") if parts[8] else hour
                seconds = timedelta(seconds=float((parts[7] or "0").replace(",", ".")))
                return (datetime(2000 + year % 2000, month, day, hour, minute) + seconds).astimezone()
    return None


def _read_companion(csv: Path) -> tuple[Origin | None, dict[int, tuple[tuple[Flame, ...], Landmark | None]]]:
    path = companion_of(csv)
    if not path.is_file():
        return None, {}
    extras = {}
    try:
        with path.open(encoding="utf-8-sig") as file:
            header = json.loads(file.readline())
            if header["format"] != FORMAT:
                raise DataError(f"{path} has format {header['format']}, and this version of flameapp reads {FORMAT}")
            for line in file:
                if line.startswith("[") and line.endswith("\n"):  # a killed process may leave half a line
                    frame, flames, landmark = json.loads(line.replace("null", "NaN"))
                    is_landmark = isinstance(landmark, list)
                    extras[frame] = (
                        tuple(Flame(*map(int, flame[:4]), *map(float, flame[4:])) for flame in flames),
                        Landmark(*(int(n) if n == n else None for n in landmark)) if is_landmark else None,  # type: ignore[arg-type]
                    )
        start = header["start"] and datetime.fromisoformat(header["start"])
        profile = parse_profile(header["profile"], str(path))
        earlier = tuple(Landmark(*mark) for mark in header["landmarks"])
        paths = tuple(map(Path, header["paths"]))
        return Origin(
            str(header["source"]), paths, profile, header["detect_every"], header["fps"], start, header, earlier
        ), extras
    except (OSError, ValueError, KeyError, TypeError, OverflowError) as error:
        raise DataError(f"{path} is damaged; move it away to open the CSV without its boxes") from error


def _at_hand(csv: Path, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """Where they were, or else beside the CSV, as after both were copied to another machine."""
    beside = tuple(csv.with_name(re.split(r"[/\\]", str(path))[-1] or "?") for path in paths)
    namesakes = ((csv.with_suffix(suffix),) for suffix in sorted(VIDEO_SUFFIXES))
    return next((found for found in (paths, beside, *namesakes) if found and all(p.exists() for p in found)), ())
