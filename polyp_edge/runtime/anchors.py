"""SSD anchors and the offsets measured from them. The crop spans 0 to 1 on both axes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats

CENTRE_STEP = 0.1  # SSD's "variances"
SIZE_STEP = 0.2
MAX_LOG_SIZE = 4.0


@dataclass(frozen=True)
class AnchorLevel:
    """A square map of `cells` a side, with an anchor of each (width, height) on every cell."""

    cells: int
    shapes: Sequence[Sequence[float]]


def make_anchors(levels: Sequence[AnchorLevel]) -> Floats:
    """Rows of (cx, cy, w, h), ordered by level, then row, then column, then shape."""
    rows = [np.empty((0, 4))]
    for level in levels:
        centres = (np.arange(level.cells) + 0.5) / level.cells
        grid = np.empty((level.cells, level.cells, len(level.shapes), 4))
        grid[..., 0] = centres[None, :, None]
        grid[..., 1] = centres[:, None, None]
        grid[..., 2:] = level.shapes
        rows.append(grid.reshape(-1, 4))
    return np.concatenate(rows).astype(np.float32)


def decode_boxes(offsets: Array, anchors: Floats) -> Floats:
    """Offsets into xyxy boxes."""
    centres = anchors[:, :2] + offsets[:, :2] * CENTRE_STEP * anchors[:, 2:]
    half = anchors[:, 2:] * np.exp(np.minimum(offsets[:, 2:] * SIZE_STEP, MAX_LOG_SIZE)) / 2
    return np.concatenate([centres - half, centres + half], axis=1).astype(np.float32)


def encode_boxes(boxes: Array, anchors: Floats) -> Floats:
    """The inverse of `decode_boxes`."""
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    shift = (centres - anchors[:, :2]) / anchors[:, 2:] / CENTRE_STEP
    growth = np.log(sizes / anchors[:, 2:]) / SIZE_STEP
    return np.concatenate([shift, growth], axis=1).astype(np.float32)
