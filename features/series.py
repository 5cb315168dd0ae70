"""Measures of a flame's area over time: growth, flicker frequency and steadiness."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

MIN_FLICKER_SAMPLES = 8


def growth(area: float, earlier_area: float, gap_s: float) -> tuple[float, float]:
    """The change in area a second, and as a share of the earlier area. NaN unless both frames have some."""
    if not (area > 0 and earlier_area > 0 and gap_s > 0):
        return math.nan, math.nan
    return (area - earlier_area) / gap_s, (area - earlier_area) / earlier_area


def flicker_frequency(times: np.ndarray, areas: np.ndarray) -> float:
    """The power-weighted mean frequency in Hz, with the trend removed. NaN if the area does not change."""
    count = len(times)
    if count < MIN_FLICKER_SAMPLES:
        return math.nan
    ramp, taper = _ramp_and_taper(count)
    span = times[-1] - times[0]
    even = np.interp(times[0] + (ramp + 0.5) * span, times, areas)  # frames may be dropped or uneven
    wobble = even - even.mean() - ramp * (ramp @ even) / (ramp @ ramp)
    spectrum = np.fft.rfft(wobble * taper)[1:]
    power = spectrum.real**2 + spectrum.imag**2
    total = power.sum()
    if total < 1e-6:
        return math.nan
    return float(power @ np.arange(1, len(power) + 1) / total * (count - 1) / (count * span))


@cache
def _ramp_and_taper(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.linspace(-0.5, 0.5, count), np.hanning(count)


class Steadiness(NamedTuple):
    swing: float  # the slow part of the area's variation: standard deviation over mean
    dip: float  # how far the area fell below its median, as a share of it


def steadiness(times: np.ndarray, areas: np.ndarray, smoothing_s: float) -> Steadiness:
    """Flicker is no unsteadiness, so the area is first averaged over `smoothing_s`."""
    starts = times.searchsorted(times - max(0, smoothing_s - 1e-4))
    sums = np.concatenate([[0], areas.cumsum()])
    smooth = (sums[1:] - sums[starts]) / (np.arange(1, len(times) + 1) - starts)
    smooth = np.sort(smooth[times >= min(times[-1], times[0] + smoothing_s / 2)])
    mean, median = smooth.mean(), smooth[len(smooth) // 2]
    if median <= 0:
        return Steadiness(1.0, 1.0)
    wobble = smooth - mean
    return Steadiness(min(1.0, math.sqrt(wobble @ wobble / len(wobble)) / mean), float(1 - smooth[0] / median))
