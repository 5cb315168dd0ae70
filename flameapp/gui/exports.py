"""The jobs that write files from what is open."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from flameapp.analysis.heats import Span, rows_of
from flameapp.analysis.record import Record
from flameapp.errors import FlameappError
from flameapp.gui.file_session import FileSession
from flameapp.gui.jobs import Progress
from flameapp.gui.session import Session
from flameapp.language import tr
from flameapp.outputs.annotated import write_video
from flameapp.outputs.heat_files import edits_of, heat_table, write_edits, write_heats
from flameapp.outputs.report import write_report
from flameapp.outputs.result import write_result

Stretch = tuple[float, float] | None  # None for everything


def await_analysis(session: Session, progress: Progress) -> Progress:
    """Waits for a recording's whole timeline, and gives a `Progress` for the work that remains."""
    share = 0.0
    while isinstance(session, FileSession) and not session.settled:
        share, times = 0.9, session.timeline.column("time_s")
        progress(share * times[-1] / max(session.span[1], 1e-6) if len(times) else 0)
        time.sleep(0.05)
    if not len(session.timeline) or (isinstance(session, FileSession) and not session.whole):
        raise FlameappError(str(session.fault or tr("There is nothing to export yet.")))
    return lambda done: progress(share + (1 - share) * done)


def _rows(session: Session, stretch: Stretch) -> slice:
    rows = rows_of(session.timeline, Span(*(stretch or session.span)))
    if rows.start >= rows.stop:
        raise FlameappError(tr("There is no frame in the selection."))
    return rows


def _inputs(session: Session) -> list[Path]:
    return [*session.origin.files(), *(session.opened if isinstance(session, FileSession) else ())]


def export_csv(session: Session, stretch: Stretch, csv: Path, progress: Progress) -> str:
    progress = await_analysis(session, progress)
    timeline, rows = session.timeline, _rows(session, stretch)
    first = timeline[rows.start]

    def records() -> Iterator[Record]:
        for done, record in enumerate(timeline.records(rows.start, rows.stop)):
            progress(done / (rows.stop - rows.start))
            yield record
        if session.fault is not None and stretch is None:
            raise session.fault

    earlier = tuple(mark for mark in timeline.landmarks if mark.frame < first.frame)
    written = write_result(
        records(), csv, replace(session.origin, start=first.timestamp, landmarks=earlier), inputs=_inputs(session)
    )
    if session.edits.spans:
        write_edits(session.edits, edits_of(written.csv))
    return tr("Wrote {rows} rows to {file}").format(rows=written.tally.frames, file=written.csv)


def export_heats(session: Session, stretch: Stretch, path: Path, progress: Progress) -> str:
    await_analysis(session, progress)
    write_heats(heat_table(session.review, session.edits), path, _inputs(session))
    return tr("Wrote {}").format(path)


def export_report(session: Session, stretch: Stretch, path: Path, progress: Progress) -> str:
    progress = await_analysis(session, progress)
    write_report(session.review, session.edits, session.origin, session.source, path, _inputs(session), progress)
    return tr("Wrote {}").format(path)


def export_video(session: Session, stretch: Stretch, path: Path, progress: Progress) -> str:
    progress = await_analysis(session, progress)
    if session.source is None:
        raise FlameappError(tr("The video is not at hand."))
    write_video(session.source, session.timeline, session.origin, _rows(session, stretch), path, progress)
    return tr("Wrote {}").format(path)
