"""Alarms, heats and limits in the user's words."""

import math

from flameapp.analysis.alarms import Alarm, Event, Happening
from flameapp.analysis.heats import Figures, Kind
from flameapp.language import tr
from flameapp.wording import clock_text, number_text


def alarm_name(alarm: Alarm) -> str:
    return {
        Alarm.FLAME_LOST: tr("Flame lost"),
        Alarm.UNSTABLE: tr("Unstable for too long"),
        Alarm.FLARE_UP: tr("Flare-up"),
        Alarm.SLOPPING: tr("Possible slopping"),
        Alarm.NO_SIGNAL: tr("No signal"),
        Alarm.STORAGE: tr("Cannot write to the disk"),
        Alarm.OXYGEN_UNREAD: tr("Oxygen signal lost"),
        Alarm.BARE_HEAD: tr("Head without a hard hat"),
    }[alarm]


def event_text(event: Event) -> str:
    pattern = {
        Happening.RAISED: tr("Alarm: {}"),
        Happening.CLEARED: tr("Cleared: {}"),
        Happening.ACKNOWLEDGED: tr("Acknowledged: {}"),
        Happening.END_OF_BLOW: tr("End of blow (inferred)"),
        Happening.STARTED: tr("Started"),
        Happening.STOPPED: tr("Stopped"),
        Happening.PROFILE_CHANGED: tr("Profile changed"),
        Happening.FEED: tr("Feed"),
        Happening.SAVED: tr("Saved"),
        Happening.FAILED: tr("Failed"),
    }[event.what]
    return pattern.format(event.alarm and alarm_name(event.alarm)) + (f" ({event.detail})" if event.detail else "")


def kind_names() -> dict[Kind, str]:
    return {"heat": tr("Heat"), "charging": tr("Charging"), "tapping": tr("Tapping"), "flame": tr("Other flame")}


def heat_titles() -> list[str]:
    return [
        tr("Kind"),
        tr("Heat no."),
        tr("Start"),
        tr("Length"),
        tr("To stable"),
        tr("Stable"),
        tr("Flare-ups"),
        tr("Reblows"),
        tr("Mean area, px"),
        tr("Peak area, px"),
        tr("Flicker, Hz"),
        tr("Note"),
    ]


def heat_cells(heat: Figures) -> list[str]:
    return [
        kind_names()[heat.kind],
        heat.number,
        f"{heat.start:%m-%d %H:%M:%S}" if heat.start else clock_text(heat.start_s),
        clock_text(heat.length_s),
        "–" if math.isnan(heat.time_to_stable_s) else clock_text(heat.time_to_stable_s),
        "–" if math.isnan(heat.stable_share) else f"{heat.stable_share:.0%}",
        str(heat.flare_ups),
        str(heat.reblows),
        number_text(heat.mean_area_px, "area_px"),
        number_text(heat.peak_area_px, "area_px"),
        number_text(heat.mean_flicker_hz, "flicker_hz"),
        heat.note,
    ]


def rule_names() -> dict[str, str]:
    """The limits that the window offers; a profile's file has all the others."""
    return {
        "max_swing": tr("Largest swing"),
        "max_dip": tr("Deepest dip"),
        "min_churn": tr("Least churn"),
        "min_support": tr("Least support"),
        "min_colour": tr("Least colour"),
        "min_area_share": tr("Least area share"),
    }
