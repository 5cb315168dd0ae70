"""One table for a whole archive."""

from collections.abc import Iterable
from pathlib import Path

from flameapp.analysis.record import State
from flameapp.archive.jobs import SUMMARY, Outcome
from flameapp.files import replacing
from flameapp.outputs.cells import csv_line
from flameapp.outputs.rows import ENCODING

_TALLIED = ("frames", "length_s", *(f"{state}_share" for state in State))


def write_summary(outcomes: Iterable[Outcome], out: Path) -> Path:
    lines = [csv_line(("source", "status", "csv", *_TALLIED, "fault"))]
    for job, status, fault, tally in sorted(outcomes, key=lambda outcome: outcome.job.origin.paths):
        result = job.csv.relative_to(out.absolute()).as_posix() if tally else ""
        lines.append(csv_line((str(job.origin.paths[0]), status, result, *map((tally or {}).get, _TALLIED), fault)))
    with replacing(out / SUMMARY) as draft:
        draft.write_text("".join(lines), encoding=ENCODING, errors="backslashreplace", newline="")
    return out / SUMMARY
