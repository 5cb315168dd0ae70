"""Every setting of the analysis. `rules` read only stored measurements; the sections before it need pixels."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict

from features.mask import MaskRule
from flameapp.addresses import listen_address, parse_tag

MAX_ZONE_POINTS = 200
MAX_EXCLUSIONS = 50

Number = Annotated[float, Strict()]
Switch = Annotated[bool, Strict()]
Share = Annotated[Number, Field(ge=0, le=1)]
Seconds = Annotated[Number, Field(ge=0, le=86400)]
Degrees = Annotated[Number, Field(ge=0, le=360)]
Count = Annotated[int, Strict(), Field(ge=0, le=1_000_000)]


def _encloses_an_area(points: tuple[tuple[float, float], ...]) -> tuple[tuple[float, float], ...]:
    twice_area = sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in zip(points, points[1:] + points[:1], strict=True))
    if points and abs(twice_area) < 1e-5:
        raise ValueError("needs three or more points, in order around an area")
    return points


Polygon = Annotated[
    tuple[tuple[Share, Share], ...], Field(max_length=MAX_ZONE_POINTS), AfterValidator(_encloses_an_area)
]


def _listening(address: str) -> str:
    if address:
        listen_address(address)
    return address


def _tag(address: str) -> str:
    if address:
        parse_tag(address)
    return address


def setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class DetectorSettings(Section):
    enabled: Switch = setting(True, "Off: the mouth zone, or else the whole picture, is the one box")
    weights: str = setting("flame", "The name of shipped weights, or an ONNX file")
    confidence: Share = setting(0.25, "A box this confident is measured; a weaker one only if it flutters", gt=0, lt=1)
    interval_s: Seconds = setting(
        0.1, "From one look of the detector to the next; a third of it in doubt, 0 for always", le=2
    )
    calm_interval_s: Seconds = setting(
        0.4, "The same while nothing changes, or a sure flame keeps its size", gt=0, le=2
    )


class Zones(Section):
    mouth: Polygon = setting((), "Only flames inside count. Points are [x, y], as shares of the picture")
    spill: Polygon = setting((), "Below the mouth: bright area growing here is possible slopping")
    exclude: tuple[Annotated[Polygon, Field(min_length=3)], ...] = setting(
        (), "Nothing inside these counts", max_length=MAX_EXCLUSIONS
    )


class MaskSettings(Section):
    hues: tuple[Degrees, Degrees] = setting(MaskRule.hues, "First and last hue in degrees; red is 0, blue 240")
    min_saturation: Share = setting(MaskRule.min_saturation, "Paler pixels have no hue")
    min_value: Share = setting(MaskRule.min_value, "Darker pixels are never flame")
    white_core: Switch = setting(MaskRule.white_core, "Count the brightest colourless pixels too")
    contrast: Share = setting(MaskRule.contrast, "How far from the background up to the box's peak; 0 for off")

    @property
    def rule(self) -> MaskRule:
        return MaskRule(self.hues, self.min_saturation, self.min_value, self.white_core, self.contrast)


class MeasureSettings(Section):
    growth_gap_frames: Count = setting(3, "The gap of the area growth", ge=1, le=100)
    corner_angle: Degrees = setting(115.0, "A tip narrower than this many degrees is a sharp corner", ge=10, le=170)
    window_s: Seconds = setting(3.0, "Swing and dip look back this far", ge=0.5, le=60)
    smoothing_s: Seconds = setting(0.25, "Changes of area faster than this are flicker, not swing or dip", le=10)


class Rules(Section):
    method: Literal["default", "paper"] = setting("default", "`paper` uses only the limits that begin with paper_")

    min_area_share: Share = setting(0.0002, "A smaller masked area, as a share of the picture, is no flame")
    min_churn: Share = setting(0.018, "What churns less only glows")
    min_colour: Share = setting(0.2, "What is paler than this must flutter")
    min_flutter: Share = setting(0.03, "by this much")
    colourless_churn: Share = setting(0.06, "On a monochrome camera a flame flutters, or churns this much")
    sure_support: Share = setting(0.5, "With this support from the detector, nothing more is asked")
    unsure_area_share: Share = setting(0.002, "With less, a flame must cover this share of the picture,")
    min_persistence: Share = setting(0.6, "have kept this share of its size for a moment,")
    min_support: Share = setting(0.13, "and have this support")
    boxless_flutter: Share = setting(0.07, "or else flutter this much")
    large_area_share: Share = setting(0.1, "A bright region this large needs only min_flutter")
    release: Share = setting(0.6, "A burning flame is kept down to this share of the limits above")
    on_delay_s: Seconds = setting(0.1, "A flame must be seen this long")
    off_delay_s: Seconds = setting(0.4, "A flame must be gone this long")

    settle_s: Seconds = setting(2.5, "A flame must burn this long before it can be stable")
    max_swing: Share = setting(0.15, "The area of a stable flame swings no more than this", gt=0)
    max_dip: Share = setting(0.38, "and dips no further than this below its median", gt=0)
    stay_stable: Number = setting(1.3, "A stable flame stays so up to this multiple of both limits", ge=1, le=5)
    recover_s: Seconds = setting(0.7, "After a surge or dip, both limits must hold this long")

    frozen_flame_s: Seconds = setting(0.6, "A flame that holds still this long is a frozen picture", gt=0)
    frozen_picture_s: Seconds = setting(120.0, "The same for a picture without a flame", gt=0)
    min_detail: Number = setting(6.0, "A lit picture with no edge this sharp is hidden by fume or dirt", ge=0, le=255)
    dark_level: Number = setting(35.0, "A picture darker than this grey level needs no detail", ge=0, le=255)
    white_out_share: Share = setting(0.8, "This much white straight after a flame is still burning")
    white_out_s: Seconds = setting(30.0, "for this long")
    exposure_step: Number = setting(0.3, "A change of exposure this large in a second is flagged", gt=0, le=8)
    max_spill_share: Share = setting(0.04, "New bright area on this share of the spill zone is possible slopping", gt=0)

    paper_max_circularity: Share = setting(1.0, "Flame: circularity below this")
    paper_min_growth_px_s: Number = setting(0.0, "and growth above this")
    paper_min_corners: Count = setting(3, "Stable burning: also this many corners")
    paper_max_corner_change: Number = setting(2.0, "whose number changed by no more than this over the gap", ge=0)


class SafetySettings(Section):
    enabled: Switch = setting(False, "Look twice a second for a head without a hard hat")
    zone: Polygon = setting((), "where hard hats must be worn; the whole picture if empty")
    weights: str = setting("hardhat", "Weights that know the class `head`")
    confidence: Share = setting(0.45, "A less confident box is ignored", gt=0, lt=1)


class HeatSettings(Section):
    flame_gap_s: Seconds = setting(2.0, "A flame that is gone for less time never went out")
    shortest_blow_s: Seconds = setting(60.0, "A shorter flame is charging or tapping, and raises no alarm")
    smallest_blow: Share = setting(0.35, "So is one below this share of the last blow's area")
    reblow_gap_s: Seconds = setting(180.0, "A flame this soon after a blow is a reblow of the same heat,")
    shortest_reblow_s: Seconds = setting(20.0, "if it lasts this long")


class AlarmSettings(Section):
    min_blow_s: Seconds = setting(480.0, "Without an oxygen signal, a flame-out before this time is a lost flame")
    unstable_s: Seconds = setting(30.0, "A blow that is not stable for this long raises an alarm")
    flare_factor: Number = setting(1.8, "A flare-up is this multiple of the blow's own usual area", gt=1, le=100)
    no_signal_s: Seconds = setting(1.0, "No signal for this long raises an alarm")
    sound: Switch = setting(True, "Sound until every alarm is acknowledged")


class LogSettings(Section):
    shift_starts: tuple[Annotated[str, Field(pattern=r"^([01]?\d|2[0-3]):[0-5]\d$")], ...] = setting(
        ("00:00", "08:00", "16:00"), "New log files begin at these local times", min_length=1, max_length=24
    )
    clips: Switch = setting(True, "Save a clip of each alarm")
    clip_before_s: Seconds = setting(60.0, "A clip begins this long before its alarm", le=600)
    longest_clip_s: Seconds = setting(1800.0, "and ends when the alarm clears, or after this long", ge=1)
    clip_side: Count = setting(960, "The longer side of clips and recordings, in pixels", ge=160, le=3840)
    clip_budget_mb: Number = setting(10000.0, "Past this, the oldest unlocked clips are deleted", gt=0)


class LinkSettings(Section):
    modbus: Annotated[str, AfterValidator(_listening)] = setting("", "Serve Modbus TCP on PORT or ADDRESS:PORT")
    opcua: Annotated[str, AfterValidator(_listening)] = setting("", "Serve OPC UA on PORT or ADDRESS:PORT")
    oxygen: Annotated[str, AfterValidator(_tag)] = setting(
        "", "The oxygen-on tag: modbus://HOST:502/coil/5?unit=1, or opc.tcp://HOST:4840#ns=2;s=Oxygen"
    )


class Profile(Section):
    name: str = setting("default", "Shown in the window, and stored with each result", max_length=200)
    detector: DetectorSettings = DetectorSettings()
    zones: Zones = Zones()
    mask: MaskSettings = MaskSettings()
    measure: MeasureSettings = MeasureSettings()
    safety: SafetySettings = SafetySettings()
    rules: Rules = Rules()
    heats: HeatSettings = HeatSettings()
    alarms: AlarmSettings = AlarmSettings()
    log: LogSettings = LogSettings()
    link: LinkSettings = LinkSettings()

    def measures_like(self, other: "Profile") -> bool:
        """Whether both give the same measurements, so that one can re-judge the other's result."""
        return all(
            getattr(self, name) == getattr(other, name) for name in ("detector", "zones", "mask", "measure", "safety")
        )


PRESETS = {
    "default": Profile(),
    "paper": Profile(
        name="paper",
        mask=MaskSettings(hues=(312.0, 20.0), min_saturation=0.17, min_value=0.18, white_core=False, contrast=0.0),
        rules=Rules(method="paper"),
    ),
}
