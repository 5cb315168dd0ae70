import cv2
import numpy as np
import pytest

from features.box import Box
from features.mask import MaskRule, flame_mask, mask_colours

BOX = Box(55, 55, 90, 90)
RED, ORANGE, YELLOW, WHITE, BLUE = (0, 30, 255), (0, 140, 255), (40, 230, 255), (255, 255, 255), (255, 80, 0)


def scene(background, *rings):
    image = np.full((200, 200, 3), background, np.uint8)
    for radius, colour in rings:
        cv2.circle(image, (100, 100), radius, colour, -1)
    return image


@pytest.mark.parametrize(
    "background", [(10, 10, 10), (5, 70, 170), WHITE, (230, 160, 90)], ids=["dark", "lit wall", "white sky", "blue sky"]
)
@pytest.mark.parametrize("gain", [1, 0.3])
def test_the_mask_is_the_flame_with_its_white_core(background, gain):
    image = cv2.convertScaleAbs(scene(background, (40, ORANGE), (30, YELLOW), (15, WHITE)), alpha=gain)
    mask = flame_mask(image, BOX, MaskRule()) > 0
    flame, with_edge = (scene(0, (radius, WHITE))[BOX.slices][..., 0] > 0 for radius in (40, 42))
    assert mask[flame].all()
    assert not mask[~(with_edge if background == WHITE else flame)].any()  # white between two steps of the edge counts


def test_blue_counts_only_when_the_rule_asks_for_it():
    image = scene(0, (40, BLUE))
    assert not flame_mask(image, BOX, MaskRule()).any()
    assert flame_mask(image, BOX, MaskRule(hues=(180, 270)))[45, 45]


def test_on_a_colourless_picture_brightness_decides():
    mask = flame_mask(scene(60, (40, (170,) * 3), (15, WHITE)), BOX, MaskRule(), colourless=True)
    assert cv2.countNonZero(mask) == pytest.approx(np.pi * 40**2, rel=0.02)


def test_red_and_clipped_pixels_are_counted():
    image = np.array([[RED, RED, YELLOW, WHITE, RED]], np.uint8)
    assert mask_colours(image, np.array([[255, 255, 255, 255, 0]], np.uint8)) == (2, 1, 255)
