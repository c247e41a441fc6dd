"""The resize that feeds the network: sample at twice the target size, then average 2x2."""

from functools import lru_cache

import numpy as np

from .arrays import Array, Pixels, Rect


def resize(pixels: Pixels, crop: Rect, size: int) -> Pixels:
    """Stretch `crop` to (size, size, 3), in integer arithmetic that ports exactly."""
    upper, lower = _taps(crop.height, size, 1)
    # Gathering single values from flat rows is several times faster than gathering RGB triples.
    left, right = _taps(crop.width, size, 3)
    window = pixels[crop.slices]
    lines = window[upper].astype(np.uint16).reshape(size, -1)
    lines += window[lower].reshape(size, -1)
    total = lines.take(left, axis=1, mode="wrap")  # the mode that checks least
    total += lines.take(right, axis=1, mode="wrap")
    total += 2
    total >>= 2
    return total.astype(np.uint8).reshape(size, size, 3)


@lru_cache(maxsize=64)
def _taps(length: int, size: int, channels: int) -> tuple[Array, Array]:
    """The source values under the centres of 2 * size equal cells: the even cells', the odd's."""
    places = (2 * np.arange(2 * size) + 1) * length // (4 * size)
    values = places[:, None] * channels + np.arange(channels)
    return values[0::2].ravel(), values[1::2].ravel()
