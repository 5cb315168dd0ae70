"""The table of heats as CSV and XLSX, and the user's corrections to it."""

import io
import json
import math
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter

from flameapp.analysis.heats import Edits, Figures, figures
from flameapp.analysis.review import Review
from flameapp.errors import DataError
from flameapp.files import replacing
from flameapp.outputs.cells import csv_line
from flameapp.outputs.rows import ENCODING

FORMAT = 1
_EDITS = TypeAdapter(Edits)


def heat_table(review: Review, edits: Edits) -> list[Figures]:
    return [figures(review.timeline, review.events, span) for span in edits.over(review.blows.burns)]


def edits_of(csv: Path) -> Path:
    return csv.with_name(f"{csv.stem}.heats.json")


def read_edits(path: Path) -> Edits:
    if not path.is_file():
        return Edits()
    try:
        return _EDITS.validate_json(path.read_text(encoding=ENCODING))
    except (OSError, ValueError) as error:
        raise DataError(f"{path} is damaged; mend it, or move it away to start the notes afresh") from error


def write_edits(edits: Edits, path: Path) -> None:
    with replacing(path) as draft:
        text = json.dumps({"format": FORMAT} | _EDITS.dump_python(edits), ensure_ascii=False, indent=1)
        draft.write_text(text, encoding="utf-8")


def write_heats(rows: Sequence[Figures], path: Path, inputs: Sequence[Path] = ()) -> None:
    """XLSX or CSV, by the file's suffix."""
    table = [[_cell(value) for value in row] for row in rows]
    with replacing(path, inputs) as draft:
        if path.suffix.lower() == ".xlsx":
            draft.write_bytes(_workbook(table))
            return
        table = [[v.isoformat(timespec="seconds") if isinstance(v, datetime) else v for v in row] for row in table]
        draft.write_text("".join(map(csv_line, [Figures._fields, *table])), encoding=ENCODING, newline="")


def _cell(value: object) -> object:
    return (None if math.isnan(value) else round(value, 3)) if isinstance(value, float) else value


def _workbook(table: list[list[object]]) -> bytes:
    import xlsxwriter

    options = {"in_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options) as book:
        sheet = book.add_worksheet("heats")
        sheet.write_row(0, 0, Figures._fields, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(Figures._fields), 18)
        for line, row in enumerate(table, 1):
            for column, value in enumerate(row):
                (sheet.write_string if isinstance(value, str) else sheet.write)(line, column, value)
    return content.getvalue()
