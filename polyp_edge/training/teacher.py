"""Masks for unlabelled polyp frames, from a model that is already trained."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..evaluation.pixels import dice
from ..runtime.errors import ModelError
from ..runtime.model import Model
from .frames import Frame

MIN_AGREEMENT = 0.82  # mean Dice between each view's mask and the views' consensus


def label(frames: list[Frame], teacher: Model) -> list[Frame]:
    """The frames whose mask the teacher draws alike in all eight flips and turns, with it."""
    if "mask" not in teacher.info.outputs:
        raise ModelError(f"{teacher.info.name}: gives no masks, so it cannot be the teacher")
    eager = Model(teacher.info, teacher.infer, score_threshold=0.01)
    labelled = []
    for frame in frames:
        whole, views = (0, 0, *frame.picture.shape[:2]), []
        for turns, side in np.ndindex(4, 2):
            mirror = np.s_[:, :: 1 - 2 * side]
            seen = eager.predict(np.rot90(frame.picture[mirror], turns), crop=whole)
            views.append(np.rot90(np.asarray(seen.probabilities()), -turns)[mirror])
        regions, count = ndimage.label(np.mean(views, axis=0) > 0.5)
        if not count:
            continue
        largest = np.bincount(regions.ravel())[1:].argmax() + 1  # the rest are mostly specks
        consensus = ndimage.binary_fill_holes(regions == largest)
        agreement = np.mean([dice(view > 0.5, consensus) for view in views])
        if agreement >= MIN_AGREEMENT:
            labelled.append(replace(frame, shape=consensus * np.uint8(255), outlined=True))
    return labelled
