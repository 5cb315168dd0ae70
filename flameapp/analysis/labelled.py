"""Frame ranges whose right state is known."""

import re
from pathlib import Path
from typing import NamedTuple

from flameapp.analysis.record import State
from flameapp.errors import DataError
from flameapp.tables import open_table

RIGHT_STATES = {
    "no_flame": {State.NO_FLAME},
    "burning": {State.FLAME, State.STABLE_BURNING},
    "unsteady": {State.FLAME},
    "stable": {State.STABLE_BURNING},
    "no_signal": {State.NO_SIGNAL},
}
_COLUMNS = ("clip", "first_frame", "last_frame", "label")


class Range(NamedTuple):
    first: int
    last: int  # included
    label: str


def read_ranges(path: Path) -> dict[str, list[Range]]:
    """For each clip, its ranges in order."""
    clips: dict[str, list[Range]] = {}
    with open_table(path, _COLUMNS) as (header, rows):
        for line, row in rows:
            cells = dict(zip(header, row, strict=False))
            clip, first, last, label = (cells.get(name, "").strip() for name in _COLUMNS)
            where = f"{path}, line {line}"
            new = Range(_frame(first, where), _frame(last, where), "_".join(label.lower().split()))
            if not clip:
                raise DataError(f"{where}: the clip has no name")
            if new.label not in RIGHT_STATES:
                raise DataError(f"{where}: unknown label {label!r}; the labels are {', '.join(RIGHT_STATES)}")
            if new.last < new.first:
                raise DataError(f"{where}: last_frame is before first_frame")
            ranges = clips.setdefault(clip.replace("\\", "/"), [])
            if clash := next((old for old in ranges if old.first <= new.last and new.first <= old.last), None):
                raise DataError(f"{where}: it overlaps frames {clash.first} to {clash.last} of the same clip")
            ranges.append(new)
    if not clips:
        raise DataError(f"{path} holds no ranges")
    return {clip: sorted(ranges) for clip, ranges in clips.items()}


def _frame(cell: str, where: str) -> int:
    whole = re.fullmatch(r"(\d{1,9})([.,]00?)?", cell)  # 1.000 might be one or a thousand
    if whole is None:
        raise DataError(f"{where}: {cell!r} is no frame number; write it as plain digits")
    return int(whole[1])
