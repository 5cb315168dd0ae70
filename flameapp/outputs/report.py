"""The report: one HTML page that needs nothing else, and prints."""

import base64
from collections.abc import Callable, Iterable, Sequence
from html import escape
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from flameapp.analysis.alarms import Happening
from flameapp.analysis.heats import Edits, Figures
from flameapp.analysis.record import State
from flameapp.analysis.review import Review
from flameapp.analysis.timeline import STATES, Timeline
from flameapp.files import replacing
from flameapp.language import current_language, tr
from flameapp.outputs import charts
from flameapp.outputs.annotated import annotate, with_frames
from flameapp.outputs.companion import VERSION, Origin
from flameapp.outputs.decimation import state_bins
from flameapp.outputs.heat_files import heat_table
from flameapp.phrases import event_text, heat_cells, heat_titles
from flameapp.sources.base import Recording
from flameapp.sources.scaling import fitted
from flameapp.wording import STATE_COLOURS, clock_text, quantity_name, state_name, when_text

PLOTTED = ("area_px", "growth_px_s", "circularity", "corners", "flicker_hz")
MAX_KEY_FRAMES = 12
_PAGE = """<!DOCTYPE html>
<html lang="{language}"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title><style>{style}</style></head><body>
{body}
</body></html>
"""
_STYLE = """
body { font: 14px/1.5 "Segoe UI", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif; color: #1c2430; background: #fff;
  max-width: 960px; margin: 24px auto; padding: 0 16px; print-color-adjust: exact; }
h1 { font-size: 24px; margin: 0; overflow-wrap: anywhere; }
h2 { font-size: 17px; margin: 24px 0 6px; break-after: avoid; }
p { margin: 4px 0; } .small, figcaption { color: #5a6675; font-size: 12px; }
table { border-collapse: collapse; width: 100%; font-size: 12px; }
th, td { text-align: left; padding: 4px 6px; border-bottom: 1px solid #d8dde3; vertical-align: top; }
td:last-child { overflow-wrap: anywhere; white-space: pre-wrap; min-width: 8em; } th { background: #f1f4f7; }
svg { display: block; width: 100%; } svg, tr, figure { break-inside: avoid; }
.states span { margin-right: 20px; white-space: nowrap; }
.states i { display: inline-block; width: 11px; height: 11px; margin-right: 5px; }
.frames { display: grid; grid-template-columns: repeat(3, 1fr); gap: 10px; } figure { margin: 0; } img { width: 100%; }
@page { margin: 14mm; } @media print { body { margin: 0; padding: 0; } table { font-size: 10px; } }
"""


def write_report(
    review: Review,
    edits: Edits,
    origin: Origin,
    video: Recording | None,
    path: Path,
    inputs: Sequence[Path] = (),
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    timeline, heats = review.timeline, heat_table(review, edits)
    first, last = timeline[0], timeline[len(timeline) - 1]
    told = [event for event in review.events if event.alarm or event.what is Happening.END_OF_BLOW]
    alarms = [(when_text(timeline[timeline.row_at(event.time_s)]), event_text(event)) for event in told]
    made_by = (origin.made_by or {}).get("flameapp", VERSION)
    facts = tr("{first} to {last}  ·  {frames:,} frames  ·  profile {profile}  ·  flameapp {version}").format(
        first=when_text(first), last=when_text(last), frames=len(timeline), profile=review.profile.name, version=made_by
    )
    title = escape(tr("Combustion report: {}").format(origin.name))
    with replacing(path, [*inputs, *origin.files()]) as draft:
        frames = _key_frames(review, heats, origin, video, progress) if video else ""
        body = [
            f"<h1>{title}</h1><p>{escape(facts)}</p>",
            '<p class="small">' + escape(tr("Advisory only: not a safety interlock.")) + "</p>",
            _heading(tr("States")) + _state_shares(timeline) + _plots(timeline),
            _heading(tr("Heats")) + _table(heat_titles(), list(map(heat_cells, heats))),
            _heading(tr("Alarms")) + _table((tr("Time"), tr("Event")), alarms),
            frames,
        ]
        page = _PAGE.format(language=current_language(), title=title, style=_STYLE, body="\n".join(body))
        draft.write_text(page, encoding="utf-8", errors="replace")


def _heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def _table(titles: Iterable[str], rows: Sequence[Iterable[str]]) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in rows)
    return f"<table><thead>{line('th', titles)}</thead>{body}</table>" if rows else "<p>" + escape(tr("None.")) + "</p>"


def _state_shares(timeline: Timeline) -> str:
    times = timeline.column("time_s")
    seconds = np.bincount(timeline.column("state").astype(int), np.diff(times, append=times[-1] + 1e-6), len(STATES))
    parts = (
        f'<span><i style="background:{STATE_COLOURS[state]}"></i>{escape(state_name(state))} '
        f"<b>{total / seconds.sum():.1%}</b> ({clock_text(total)})</span>"
        for state, total in zip(STATES, seconds, strict=True)
    )
    return f'<p class="states">{" ".join(parts)}</p>'


def _plots(timeline: Timeline) -> str:
    times, offset_s = timeline.column("time_s"), timeline.day_offset_s
    span = float(times[0]), max(float(times[-1]), times[0] + 0.04)
    step, ticks = charts.clock_ticks(*span, 10, offset_s or 0)
    labels = [(tick, clock_text(tick + (offset_s or 0) + 1e-3, int(step < 1), offset_s is not None)) for tick in ticks]
    bins = state_bins(
        times, timeline.column("state"), np.linspace(*span, charts.WIDTH - charts.LEFT - charts.RIGHT + 1)
    )
    strip = []
    for half, states in enumerate(bins.tolist()):
        x = charts.LEFT
        for state, run in groupby(states):
            width, colour = len(list(run)), STATE_COLOURS[STATES[max(0, state)]]
            strip.append(f'<rect x="{x}" y="{4 + 14 * half}" width="{width}" height="14" fill="{colour}"/>')
            x += width
    lines = (
        charts.line_chart(
            [charts.Series(quantity_name(name), times, timeline.column(name))], "", 120, span, labels, number
        )
        for number, name in enumerate(PLOTTED)
    )
    return charts.svg(36, ['<g shape-rendering="crispEdges">', *strip, "</g>"]) + "".join(lines)


def _key_frames(
    review: Review, heats: Sequence[Figures], origin: Origin, video: Recording, progress: Callable[[float], None]
) -> str:
    """Each alarm, the middle of each heat, and the middle of each state's longest stretch."""
    timeline = review.timeline
    moments = {timeline.row_at(heat.start_s + heat.length_s / 2): heat.number for heat in heats}
    moments |= {timeline.row_at(e.time_s): event_text(e) for e in review.events if e.what is Happening.RAISED}
    states = timeline.column("state")
    bounds = np.concatenate([[0], np.flatnonzero(np.diff(states)) + 1, [len(states)]])
    for number, state in enumerate(STATES):
        lengths = np.diff(bounds) * (states[bounds[:-1]] == number)
        if lengths.any() and state is not State.NO_SIGNAL and len(moments) < MAX_KEY_FRAMES:
            moments.setdefault(int(bounds[lengths.argmax()] + lengths.max() // 2), "")
    rows = sorted(moments)
    figures = []
    for done, row in enumerate(rows[:: -(-len(rows) // MAX_KEY_FRAMES) or 1]):
        progress(done / MAX_KEY_FRAMES)
        for frame, record in with_frames(video, timeline, row, row + 1):
            if frame.picture is not None:
                jpeg = cv2.imencode(
                    ".jpg", annotate(frame, record, origin, fitted(frame.size, 640)), [cv2.IMWRITE_JPEG_QUALITY, 80]
                )[1]
                caption = escape(
                    "  ·  ".join(filter(None, (when_text(record), state_name(record.state), moments[row])))
                )
                image = (
                    f'<img alt="{caption}" src="data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}">'
                )
                figures.append(f"<figure>{image}<figcaption>{caption}</figcaption></figure>")
    return _heading(tr("Key frames")) + f'<div class="frames">{"".join(figures)}</div>' if figures else ""
