"""Drawn negatives: things that shine like a flame and are none."""

import cv2
import numpy as np
from numpy.random import Generator


def draw_glow(rng: Generator, height: int, width: int) -> np.ndarray:
    """One light source, as BGR radiance in which 1 is the sensor's limit."""
    shape = np.zeros((height, width), np.float32)
    centre = rng.uniform(0.1, 0.9, 2) * (width, height)
    kind = rng.choice(["lamp", "headlights", "rim", "bar", "bar", "disc"])
    heat, gain = rng.uniform(0.15, 0.95), np.exp(rng.uniform(-0.1, 1.8))  # heat runs from dull red to white
    if kind == "bar":
        _bar(rng, shape, centre)
    elif kind == "headlights":
        _headlights(rng, shape, centre)
        heat, gain = rng.uniform(0.6, 1), rng.uniform(2, 8)
    else:
        size = np.exp(rng.uniform(np.log(5), np.log(50 if kind == "lamp" else 130)))
        axes = (size, size * (rng.uniform(0.5, 1) if kind != "disc" else 1))
        thickness = max(1, int(size / 12)) if kind == "rim" else -1
        cv2.ellipse(shape, (tuple(centre), axes, rng.uniform(0, 180)), 1.0, thickness)
    if rng.random() < 0.25:  # partly hidden
        shape[int(centre[1] + rng.uniform(-10, 10)) :] = 0
    mottle = cv2.resize(rng.uniform(0.75, 1.2, (6, 6)).astype(np.float32), (width, height))
    core = cv2.GaussianBlur(shape * mottle, (0, 0), rng.uniform(0.5, 2))
    small = cv2.resize(core, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    halo = cv2.resize(cv2.GaussianBlur(small, (0, 0), rng.uniform(1, 6)), (width, height)) * rng.uniform(0.05, 0.9)
    halo_heat = heat * rng.uniform(0.4, 1)
    colours = np.array([[heat**2.5, heat, 1], [halo_heat**1.8, halo_heat, 1]], np.float32) * np.float32(gain)
    return np.asarray(np.dstack([core, halo]) @ colours)


def _bar(rng: Generator, shape: np.ndarray, centre: np.ndarray) -> None:
    """Hot steel in perspective: straight, and narrower at its far end."""
    angle = rng.uniform(0, 2 * np.pi)
    along, across = np.array([np.cos(angle), np.sin(angle)]), np.array([-np.sin(angle), np.cos(angle)])
    length, near = rng.uniform(12, 130), rng.uniform(1, 9)
    far = near * rng.uniform(0.3, 1)
    for shift in [0, rng.uniform(15, 70)][: rng.integers(1, 3)]:
        outline = [(-length, -near), (-length, near), (length, far), (length, -far)]
        points = np.array([centre + a * along + (b + shift) * across for a, b in outline])
        cv2.fillConvexPoly(shape, points.astype(np.int32), 1.0)


def _headlights(rng: Generator, shape: np.ndarray, centre: np.ndarray) -> None:
    """A few lamps side by side, with the lens's star and their streaks on a wet floor."""
    size = np.exp(rng.uniform(np.log(2), np.log(14)))
    for lamp in range(rng.integers(1, 5)):
        at = centre + np.array([lamp * size * rng.uniform(1.5, 4), rng.normal() * size / 2])
        x, y = int(at[0]), int(at[1])
        if rng.random() < 0.5:
            streak = ((x, y + size * rng.uniform(2, 4)), (size * rng.uniform(0.8, 2), size * rng.uniform(2, 6)), 0)
            cv2.ellipse(shape, streak, rng.uniform(0.1, 0.4), -1)
        for angle in rng.uniform(0, 2 * np.pi, rng.integers(0, 12)):
            tip = at + size * rng.uniform(1.5, 5) * np.array([np.cos(angle), np.sin(angle)])
            cv2.line(shape, (x, y), (int(tip[0]), int(tip[1])), 0.2)
        cv2.circle(shape, (x, y), int(size * rng.uniform(0.7, 1.2)), 1.0, -1)
