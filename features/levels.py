"""Quantiles of 8-bit pictures, by counting, which is far quicker than sorting."""

import numpy as np


def histogram(channel: np.ndarray, step: int = 1) -> np.ndarray:
    """Of every `step`th pixel, across and down."""
    return np.bincount(channel[::step, ::step].ravel(), minlength=256)


def quantile(counts: np.ndarray, share: float) -> int:
    total = counts.cumsum()
    return int(total.searchsorted(share * total[-1]))
