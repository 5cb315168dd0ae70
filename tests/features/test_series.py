import math

import numpy as np
import pytest

from features.series import flicker_frequency, growth, steadiness


def test_growth_is_the_change_over_the_gap():
    assert growth(1300, 1000, 0.12) == pytest.approx((2500, 0.3))


@pytest.mark.parametrize("areas", [(0, 10), (10, 0)])
def test_growth_needs_a_flame_in_both_frames(areas):
    assert all(map(math.isnan, growth(*areas, 0.12)))


@pytest.mark.parametrize("fps", [15, 25, 60])
@pytest.mark.parametrize("hertz", [2, 5])
def test_flicker_reads_the_pulse_on_a_growing_flame(fps, hertz):
    times = np.arange(2 * fps) / fps
    assert flicker_frequency(times, 900 + 300 * times + 50 * np.sin(2 * np.pi * hertz * times)) == pytest.approx(
        hertz, abs=0.1
    )


def test_a_constant_area_has_no_flicker():
    assert math.isnan(flicker_frequency(np.arange(50) / 25, np.full(50, 900.0)))


def test_flicker_is_no_swing_but_a_surge_is():
    times = np.arange(100) / 25
    fast, slow = (steadiness(times, 1 + 0.4 * np.sin(2 * np.pi * hertz * times), 0.3) for hertz in (7, 0.5))
    assert fast.swing < 0.05
    assert slow.swing == pytest.approx(0.27, abs=0.02)


def test_without_smoothing_one_frame_is_a_dip():
    areas = np.full(50, 100.0)
    areas[20] = 70
    assert steadiness(np.arange(50) / 25, areas, 0).dip == pytest.approx(0.3)
