"""The jobs that write files from an opened recording."""

import time
from collections.abc import Iterator
from pathlib import Path

from flameapp.analysis.record import Record
from flameapp.errors import FlameappError
from flameapp.gui.file_session import FileSession
from flameapp.gui.jobs import Progress
from flameapp.language import tr
from flameapp.outputs.result import write_result


def await_analysis(session: FileSession, progress: Progress) -> Progress:
    """Waits for the whole timeline, and gives a `Progress` for the work that remains."""
    share = 0.0 if session.settled else 0.9
    while not session.settled:
        times = session.timeline.column("time_s")
        progress(share * times[-1] / max(session.end_s, 1e-6) if len(times) else 0)
        time.sleep(0.05)
    if not session.whole:
        raise FlameappError(str(session.fault))
    return lambda done: progress(share + (1 - share) * done)


def export_csv(session: FileSession, csv: Path, progress: Progress) -> str:
    progress = await_analysis(session, progress)
    timeline = session.timeline

    def records() -> Iterator[Record]:
        for row, record in enumerate(timeline.records()):
            progress(row / len(timeline))
            yield record
        if session.fault is not None:
            raise session.fault

    written = write_result(records(), csv, session.origin)
    return tr("Wrote {rows} rows to {file}").format(rows=len(timeline), file=written.csv)
