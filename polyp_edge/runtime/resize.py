"""The resize that feeds the network: sample at twice the target size, then average 2x2."""

import numpy as np

from .arrays import Array, Pixels, Rect


def resize(pixels: Pixels, crop: Rect, size: int) -> Pixels:
    """Stretch `crop` to (size, size, 3), in integer arithmetic that ports exactly."""
    rows = _taps(crop.height, size)
    columns = _taps(crop.width, size)
    window = pixels[crop.slices]
    lines = np.add(window[rows[0::2]], window[rows[1::2]], dtype=np.uint16).reshape(size, -1)
    # Gathering single values from flat rows is several times faster than gathering RGB triples.
    flat = columns[:, None] * 3 + np.arange(3)
    total = lines.take(flat[0::2].ravel(), axis=1)
    total += lines.take(flat[1::2].ravel(), axis=1)
    total += 2
    total >>= 2
    return total.astype(np.uint8).reshape(size, size, 3)


def _taps(length: int, size: int) -> Array:
    """The source pixel under the centre of each of 2 * size equal cells."""
    return (2 * np.arange(2 * size) + 1) * length // (4 * size)
