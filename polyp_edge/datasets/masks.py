"""Reading label masks, and the boxes that they imply."""

from pathlib import Path

import numpy as np
from scipy import ndimage

from ..runtime.arrays import Floats, Mask
from ..runtime.errors import DataError
from ..runtime.images import read_values

MIN_COMPONENT_PIXELS = 50


def read_levels(path: Path) -> Floats:
    """A grey or coloured map, from 0 to 1. Full scale is 1, 255 or 65535, whichever it needs."""
    values = read_values(path)
    if values.ndim == 3:
        colour, alpha = values[..., :3].max(axis=2), values[..., 3:]
        if alpha.size and np.ptp(alpha):  # painted on a transparent layer
            colour = np.minimum(colour, alpha[..., 0]) if colour.any() else alpha[..., 0]
        values = colour
    top = values.max()
    return np.divide(values, 1 if top <= 1 else 255 if top <= 255 else 65535, dtype=np.float32)


def read_mask(path: Path) -> Mask:
    """Polyp is above half of full scale, or else a label image's one non-zero value."""
    levels = read_levels(path)
    top = levels.max()
    if top > 0.5:
        return levels > 0.5
    if np.any((levels > 0) & (levels < top)):
        raise DataError(
            f"{path}: has several grey levels and none above half of full scale; "
            "save it as a PNG with polyp white and the rest black"
        )
    return levels > 0


def boxes_from_mask(mask: Mask, min_pixels: int = MIN_COMPONENT_PIXELS) -> Floats:
    """An xyxy box for each 8-connected component of at least `min_pixels`."""
    labels, _ = ndimage.label(mask, structure=np.ones((3, 3)))
    sizes = np.bincount(labels[mask])[1:]
    boxes = [
        (columns.start, rows.start, columns.stop, rows.stop)
        for (rows, columns), size in zip(ndimage.find_objects(labels), sizes, strict=True)
        if size >= min_pixels
    ]
    return np.array(boxes, np.float32).reshape(-1, 4)
