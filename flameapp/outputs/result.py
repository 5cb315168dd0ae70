"""Writes a result: the CSV, its companion, and on request a CSV of the boxes."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from flameapp.analysis.record import Record
from flameapp.analysis.tally import Tally
from flameapp.errors import DamagedSourceError, OutputError
from flameapp.files import check_target, draft_of, publish, reported, sync, unused
from flameapp.outputs.companion import Origin, companion_line, companion_of, json_line, read_ends
from flameapp.outputs.events import events_of
from flameapp.outputs.heat_files import edits_of
from flameapp.outputs.rows import BOX_HEADER, ENCODING, FRAME_HEADER, box_lines, frame_line


class Part(NamedTuple):
    """One of the files of a result."""

    target: Path
    encoding: str
    header: str
    lines: Callable[[Record], str]


class Written(NamedTuple):
    csv: Path
    fault: DamagedSourceError | KeyboardInterrupt | None  # what ended the records early
    tally: Tally


def result_parts(csv: Path, origin: Origin, boxes: Path | None = None) -> list[Part]:
    parts = [
        Part(csv, ENCODING, FRAME_HEADER, frame_line),
        Part(companion_of(csv), "utf-8", json_line(origin.header()), companion_line),
    ]
    return parts if boxes is None else [*parts, Part(boxes, ENCODING, BOX_HEADER, box_lines)]


def write_result(
    records: Iterable[Record],
    csv: Path,
    origin: Origin,
    boxes: Path | None = None,
    inputs: Iterable[Path] = (),
    on_time: Callable[[float], None] = lambda time_s: None,
    keep_interrupted: bool = True,
) -> Written:
    """Existing files are replaced only by a whole result.

    The rows of a damaged file get the asked name if it is free, or holds that file up to the same fault. Otherwise,
    and after Ctrl-C, they are kept as `NAME.partial.csv`. Any other error leaves nothing behind.
    """
    inputs = [*inputs, *origin.files()]
    check_target(csv, ())
    parts = result_parts(csv, origin, boxes)
    if len({part.target.resolve() for part in parts}) < len(parts):
        raise OutputError(f"{boxes}: the boxes need a file of their own")
    for part in parts:
        check_target(part.target, inputs)
    fault: DamagedSourceError | KeyboardInterrupt | None = None
    tally = Tally()
    with reported(csv), ExitStack() as cleanup:
        drafts = [draft_of(part.target) for part in parts]
        with ExitStack() as open_files:
            files = []
            for part, draft in zip(parts, drafts, strict=True):
                files.append(open_files.enter_context(draft.open("w", encoding=part.encoding, newline="")))
                cleanup.callback(_remove, draft)
                files[-1].write(part.header)
            try:
                for record in records:
                    for part, file in zip(parts, files, strict=True):
                        file.write(part.lines(record))
                    tally.add(record)
                    on_time(record.time_s)
            except (DamagedSourceError, KeyboardInterrupt) as error:
                if isinstance(error, KeyboardInterrupt) and not keep_interrupted:
                    raise
                fault = error
            files[1].write(
                json_line({"complete": fault is None, "fault": str(fault or "") or None, "tally": tally.summary()})
            )
        for draft in drafts:  # all before any is published, so that the files of a result change together
            sync(draft)
        header, footer = read_ends(csv)
        same_source = origin.made(header)
        no_better = same_source and footer.get("fault") == str(fault)
        taken = (csv.exists() and not no_better) or (boxes and boxes.exists())
        if isinstance(fault, KeyboardInterrupt) or (fault and taken):
            csv = _partial(csv)
            parts = result_parts(csv, origin, boxes and _partial(boxes))
        elif header and not same_source:
            _set_aside_notes(csv)
        for part, draft in zip(parts, drafts, strict=True):
            try:
                publish(draft, part.target)
            except PermissionError as error:  # Excel opened it meanwhile; the work is not thrown away
                cleanup.pop_all()
                raise OutputError(f"cannot replace {part.target}; the new one is kept as {draft.name}") from error
    return Written(csv, fault, tally)


def _partial(path: Path) -> Path:
    return unused(path.with_stem(f"{path.stem}.partial"))


def _set_aside_notes(csv: Path) -> None:
    """The heat numbers and alarms of the result that had this name would be read as the new one's."""
    for path in (edits_of(csv), events_of(csv)):
        if path.is_file():
            path.rename(unused(path.with_stem(f"{path.stem}.old")))


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
