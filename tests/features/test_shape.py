import math

import cv2
import numpy as np
import pytest
from skimage import draw, measure

from features.shape import measure_shape


def polygon(radii, degrees):
    angles = np.radians(degrees) + np.arange(len(radii)) * 2 * math.pi / len(radii)
    points = 250.3 + np.column_stack([np.cos(angles), np.sin(angles)]) * np.array(radii)[:, None]
    return draw.polygon2mask((500, 500), points).astype(np.uint8)


@pytest.mark.parametrize("radius", [10, 15, 30, 80, 200])
def test_a_disc_is_round_and_has_no_corners(radius):
    shape = measure_shape(cv2.circle(np.zeros((500, 500), np.uint8), (250, 250), radius, 255, -1))
    assert 0.96 <= shape.circularity <= 1
    assert shape.perimeter == pytest.approx(2 * math.pi * radius, rel=0.02)
    assert len(shape.corners) == 0


@pytest.mark.parametrize("radius", [25, 60, 200])
def test_a_square_scores_the_same_at_any_angle(radius):
    for degrees in range(0, 90, 3):
        shape = measure_shape(polygon([radius] * 4, degrees))
        assert shape.circularity == pytest.approx(0.785, abs=0.04)
        assert len(shape.corners) == 4


@pytest.mark.parametrize("radius", [20, 60, 200])
def test_a_star_has_five_corners_at_its_tips(radius):
    for degrees in range(0, 72, 6):
        corners = measure_shape(polygon([radius, 0.4 * radius] * 5, degrees)).corners
        assert len(corners) == 5
        assert np.hypot(*(corners - 250).T).min() > 0.8 * radius


def test_the_perimeter_of_random_blobs_agrees_with_scikit_image():
    rng = np.random.default_rng(0)
    for _ in range(20):
        angles = np.linspace(0, 2 * math.pi, 360, endpoint=False)
        mask = polygon(
            rng.uniform(40, 150) * (1 + sum(rng.uniform(0, 0.12) * np.sin(k * angles) for k in (2, 3, 5))), 0
        )
        assert measure_shape(mask).perimeter == pytest.approx(measure.perimeter_crofton(mask), rel=0.03)


def test_any_mask_gives_a_sane_shape_or_none():
    rng = np.random.default_rng(1)
    for _ in range(300):
        mask = (rng.random(rng.integers(1, 40, 2)) < rng.random()).astype(np.uint8)
        shape = measure_shape(mask)
        assert (shape is None) == (not mask.any())
        assert shape is None or 0 < shape.circularity <= 1
