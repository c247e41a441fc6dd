"""Boxes for a mask-only model: one for each connected region of its mask."""

import numpy as np

from .arrays import Array, Floats, Mask
from .boxes import no_boxes

MIN_SHARE = 1000  # a region under a thousandth of the map is a speck


def find_regions(probabilities: Floats) -> tuple[Floats, Floats]:
    """The 8-connected regions above 0.5: xyxy in cells, and mean probability, best first."""
    mask = probabilities > 0.5
    rows, starts, stops = _runs(mask)
    if not len(rows):
        return no_boxes()
    _, region = np.unique(_join(rows, starts, stops, mask.shape[1] + 2), return_inverse=True)
    sizes = np.bincount(region, stops - starts)
    scores = np.bincount(region.repeat(stops - starts), probabilities[mask]) / sizes
    corners = np.full((len(sizes), 4), np.inf, np.float32)
    np.minimum.at(corners, region, np.stack([starts, rows, -stops, -rows - 1], axis=1))
    order = np.argsort(-scores, kind="stable")
    order = order[sizes[order] * MIN_SHARE >= mask.size]
    return np.abs(corners[order]), scores[order].astype(np.float32)


def _runs(mask: Mask) -> tuple[Array, Array, Array]:
    """Each horizontal run's row, first column, and last column plus one, in reading order."""
    changes = np.flatnonzero(np.diff(mask, axis=1, prepend=False, append=False))
    rows, columns = np.divmod(changes, mask.shape[1] + 1)
    return rows[::2], columns[::2], columns[1::2]


def _join(rows: Array, starts: Array, stops: Array, pitch: int) -> list[int]:
    """For each run, the first run of its region."""
    above = (rows - 1) * pitch
    firsts = np.searchsorted(rows * pitch + stops, above + starts).tolist()
    ends = np.searchsorted(rows * pitch + starts, above + stops, "right").tolist()
    parents = list(range(len(rows)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    for run, (first, end) in enumerate(zip(firsts, ends, strict=True)):
        for touching in range(first, end):
            low, high = sorted((root(run), root(touching)))
            parents[high] = low
    return [root(run) for run in range(len(rows))]
