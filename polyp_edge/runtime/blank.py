"""Tell a view of tissue from a blank, red-out or no-signal frame."""

import numpy as np

from .arrays import Pixels

BLOCKS = 16
DETAIL = (1, 3)  # grey levels: a 32nd of the picture's brightness, within these limits
MIN_DETAILED = 8  # of the 137 places in the disc
STATIC = 22  # mean step in grey levels between nearby pixels

_OFFSETS = np.arange(1, BLOCKS) - BLOCKS // 2
_DISC = _OFFSETS[:, None] ** 2 + _OFFSETS**2 <= 42  # clear of the field's own outline


def is_usable(picture: Pixels) -> bool:
    """Whether the network's square input has detail, and is not static.

    Detail is the mixed difference of block means. That is zero for a flat colour, a vignette
    and colour bars, and the means hide sensor noise.
    """
    side = len(picture) // 2 // BLOCKS
    end = 2 * side * BLOCKS
    light = picture[:end:2, :end:2, 0].astype(np.int32)
    light += picture[:end:2, :end:2, 1]
    bands = light.reshape(BLOCKS, side, -1).sum(axis=1, dtype=np.int32)
    blocks = np.add.reduceat(bands, np.arange(BLOCKS) * side, axis=1)
    down = blocks[1:] - blocks[:-1]
    twist = np.abs(down[:, 1:] - down[:, :-1])
    level = 2 * side * side  # one grey level, as a block's sum
    detail = min(max(int(blocks.sum()) // (32 * blocks.size), DETAIL[0] * level), DETAIL[1] * level)
    detailed = np.count_nonzero(twist[_DISC] > detail)
    steps = np.abs(light[1::4] - light[:-1:4])
    return bool(detailed >= MIN_DETAILED and steps.sum() < 2 * STATIC * steps.size)
