"""States, reasons and figures in the user's words."""

import math

from flameapp.analysis.profile import Rules
from flameapp.analysis.record import Reason, Record, State
from flameapp.language import tr

# They differ in lightness too, so they stay apart for the colour-blind.
STATE_COLOURS = {
    State.NO_SIGNAL: "#7d4cc4",
    State.NO_FLAME: "#46515e",
    State.FLAME: "#f5a623",
    State.STABLE_BURNING: "#15855a",
}


def state_name(state: State) -> str:
    return {
        State.NO_SIGNAL: tr("No signal"),
        State.NO_FLAME: tr("No flame"),
        State.FLAME: tr("Flame"),
        State.STABLE_BURNING: tr("Stable burning"),
    }[state]


def reason_text(reason: Reason) -> str:
    return {
        Reason.NO_FRAMES: tr("No frames are arriving"),
        Reason.BLANK: tr("The picture is blank"),
        Reason.FROZEN: tr("The picture has frozen"),
        Reason.OBSCURED: tr("Fume or dirt hides the scene"),
        Reason.NOTHING_FOUND: tr("Nothing in view looks like a flame"),
        Reason.NOT_CHURNING: tr("Something glows, but does not churn as a flame does"),
        Reason.WRONG_COLOUR: tr("Something shines, but not in a flame's colour"),
        Reason.PASSING: tr("Something bright is passing, or has only just appeared"),
        Reason.WEAK_EVIDENCE: tr("Neither the detector nor the motion shows a flame"),
        Reason.CONFIRMING: tr("A possible flame is being confirmed"),
        Reason.STILL_IMAGE: tr("A flame on a still image, which cannot show stability"),
        Reason.SETTLING: tr("Not yet burning long enough to be called stable"),
        Reason.SURGING: tr("The area is swinging"),
        Reason.DIPPING: tr("The area has dipped"),
        Reason.FADING: tr("The flame has just gone from view"),
        Reason.WHITE_OUT: tr("The flame has turned the picture white"),
        Reason.EXPOSURE_CHANGE: tr("The camera's exposure has changed"),
        Reason.SPILLING: tr("Bright area is growing in the spill zone"),
        Reason.STEADY: tr("The area is steady"),
        Reason.TOO_ROUND: tr("The shape is too round"),
        Reason.NOT_GROWING: tr("The area is not growing"),
        Reason.FEW_CORNERS: tr("Growing, with few corners"),
        Reason.CORNERS_CHANGING: tr("Growing, and the corners are changing"),
        Reason.CORNERS_STEADY: tr("Growing, with many corners that change little"),
        Reason.UNSTATED: "",
    }[reason]


def quantity_name(name: str) -> str:
    return {
        "flames": tr("Flames"),
        "confidence": tr("Confidence"),
        "area_px": tr("Area, px"),
        "area_share": tr("Area share"),
        "growth_px_s": tr("Growth, px/s"),
        "circularity": tr("Circularity"),
        "corners": tr("Corners"),
        "corner_change": tr("Corner change"),
        "flicker_hz": tr("Flicker, Hz"),
        "brightness": tr("Brightness"),
        "stability": tr("Stability"),
        "support": tr("Support"),
        "colour": tr("Colour"),
        "churn": tr("Churn"),
        "flutter": tr("Flutter"),
        "persistence": tr("Persistence"),
        "swing": tr("Swing"),
        "dip": tr("Dip"),
        "spill_share": tr("Spill"),
        "picture_detail": tr("Detail"),
        "picture_clipped": tr("White"),
        "picture_still_s": tr("Picture still, s"),
        "flame_still_s": tr("Flame still, s"),
        "exposure_change": tr("Exposure change"),
    }[name]


_FORMATS = {
    **dict.fromkeys(("flames", "area_px", "growth_px_s", "corners", "corner_change"), "z,.0f"),
    **dict.fromkeys(("brightness", "picture_detail"), ".0f"),
    **dict.fromkeys(("flicker_hz", "picture_still_s", "flame_still_s"), ".1f"),
    **dict.fromkeys(("swing", "dip", "spill_share", "picture_clipped"), ".0%"),
    **dict.fromkeys(("churn", "flutter"), ".3f"),
    "area_share": ".2%",
}
_LIMITS = {
    "area_share": "min_area_share",
    "support": "min_support",
    "colour": "min_colour",
    "churn": "min_churn",
    "flutter": "boxless_flutter",
    "persistence": "min_persistence",
    "swing": "max_swing",
    "dip": "max_dip",
    "spill_share": "max_spill_share",
    "picture_detail": "min_detail",
    "picture_clipped": "white_out_share",
    "picture_still_s": "frozen_picture_s",
    "flame_still_s": "frozen_flame_s",
    "exposure_change": "exposure_step",
}
_PAPER_LIMITS = {
    "circularity": "paper_max_circularity",
    "growth_px_s": "paper_min_growth_px_s",
    "corners": "paper_min_corners",
    "corner_change": "paper_max_corner_change",
}
_DECIDING = {
    Reason.FROZEN: ("flame_still_s", "picture_still_s"),
    Reason.OBSCURED: ("picture_detail",),
    Reason.NOTHING_FOUND: ("area_share",),
    Reason.NOT_CHURNING: ("churn",),
    Reason.WRONG_COLOUR: ("colour",),
    Reason.PASSING: ("persistence",),
    Reason.WEAK_EVIDENCE: ("support", "flutter"),
    Reason.CONFIRMING: ("support", "churn"),
    Reason.STILL_IMAGE: ("confidence", "area_share"),
    Reason.WHITE_OUT: ("picture_clipped",),
    Reason.EXPOSURE_CHANGE: ("exposure_change", "swing"),
    Reason.SPILLING: ("spill_share",),
    Reason.TOO_ROUND: ("circularity",),
    Reason.NOT_GROWING: ("growth_px_s",),
    **dict.fromkeys((Reason.SETTLING, Reason.SURGING, Reason.DIPPING, Reason.STEADY), ("swing", "dip", "churn")),
    **dict.fromkeys(
        (Reason.FEW_CORNERS, Reason.CORNERS_CHANGING, Reason.CORNERS_STEADY),
        ("growth_px_s", "corners", "corner_change"),
    ),
}


def number_text(value: float, name: str = "") -> str:
    return "–" if math.isnan(value) else format(value, _FORMATS.get(name, "z.2f"))


def figure(record: Record, name: str) -> str:
    return number_text(record.stability if name == "stability" else getattr(record.measures, name), name)


def limits_on(name: str, rules: Rules) -> list[float]:
    """The limit that the rules set on a measure, if they set one."""
    setting = (_PAPER_LIMITS if rules.method == "paper" else _LIMITS).get(name)
    return [getattr(rules, setting)] if setting else []


def values_text(record: Record, rules: Rules) -> str:
    """The values that decided, each with its limit."""
    parts = []
    for name in _DECIDING.get(record.reason, ()):
        if not math.isnan(getattr(record.measures, name)):
            limits = (" " + tr("(limit {})").format(number_text(limit, name)) for limit in limits_on(name, rules))
            parts.append(f"{quantity_name(name)} {figure(record, name)}{''.join(limits)}")
    return "   ·   ".join(parts)


def clock_text(time_s: float, decimals: int = 0, of_day: bool = False) -> str:
    """`1:05.2`, with hours where there are any."""
    whole, fraction = divmod(int(max(0, time_s) * 10**decimals + 1e-6), 10**decimals)
    hours, minutes, seconds = whole // 3600, whole // 60 % 60, whole % 60
    lead = f"{hours % 24:02}:{minutes:02}" if of_day else f"{hours}:{minutes:02}" if hours else f"{minutes}"
    return f"{lead}:{seconds:02}" + (f".{fraction:0{decimals}}" if decimals else "")


def when_text(record: Record, decimals: int = 0) -> str:
    stamp = record.timestamp
    return (
        f"{stamp:%Y-%m-%d %H:%M:%S.%f}"[: 19 + decimals + bool(decimals)]
        if stamp
        else clock_text(record.time_s, decimals)
    )


def position_text(record: Record) -> str:
    return tr("{time}  ·  frame {frame}").format(time=when_text(record, 2), frame=record.frame)
