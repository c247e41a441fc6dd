"""What a trained model can add to the training frames: masks for unlabelled polyps, and hints."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from scipy import ndimage, special
from tqdm import tqdm

from ..evaluation.pixels import dice
from ..networks.build import build
from ..networks.weights import Weights, assign
from ..runtime.arrays import Array
from ..runtime.errors import ModelError
from . import hints
from .frames import Frame
from .step import make_step

MIN_AGREEMENT = 0.82  # mean Dice between each view's mask and the views' consensus
VIEWS = ((0, 1), (2, 1), (1, -1), (3, -1), (1, 1), (3, 1), (0, -1), (2, -1))  # turns, and mirror
HINT_VIEWS = 4


class Teacher:
    def __init__(self, weights: Weights) -> None:
        self.name, self._size = weights.recipe.name, weights.recipe.network.input_size
        model = build(weights.recipe.network)
        if "mask" not in model.output:
            raise ModelError(f"{self.name}: gives no masks, so it cannot be the teacher")
        assign(model, weights, self.name)
        self.gives_hints = "features" in model.output
        self._predict = make_step(model, weights.recipe).predict

    def label(self, frames: list[Frame]) -> list[Frame]:
        """The frames whose mask it draws alike in all eight flips and turns, with that mask."""
        labelled = []
        for frame, logits in zip(frames, self._look(frames, "mask", len(VIEWS)), strict=True):
            views = [special.expit(cv2.resize(view, frame.picture.shape[:2])) for view in logits]
            regions, count = ndimage.label(np.mean(views, axis=0) > 0.5)
            if not count:
                continue
            largest = np.bincount(regions.ravel())[1:].argmax() + 1  # the rest are mostly specks
            consensus = ndimage.binary_fill_holes(regions == largest)
            if np.mean([dice(view > 0.5, consensus) for view in views]) >= MIN_AGREEMENT:
                labelled.append(replace(frame, shape=consensus * np.uint8(255), outlined=True))
        return labelled

    def hint(self, frames: list[Frame]) -> list[Frame]:
        """The frames with their hints, averaged over views so that they hold when turned."""
        looks = self._look(frames, "features", HINT_VIEWS)
        features = np.stack([views.mean(axis=0).astype(np.float16) for views in looks])
        cells = features.shape[1:3]
        light = [cv2.resize(f.picture, cells, interpolation=cv2.INTER_AREA) for f in frames]
        compressed = hints.compress(features, np.max(light, axis=-1) > 24)
        return [replace(f, hints=own) for f, own in zip(frames, compressed, strict=True)]

    def _look(self, frames: list[Frame], output: str, count: int) -> Iterator[Array]:
        """Each frame's `output` in `count` views, turned back upright."""
        for frame in tqdm(frames, self.name, unit="image", leave=False, disable=None):
            picture = cv2.resize(frame.picture, (self._size,) * 2, interpolation=cv2.INTER_AREA)
            views = [np.rot90(picture[:, ::mirror], turns) for turns, mirror in VIEWS[:count]]
            seen = zip(self._predict(np.stack(views))[output], VIEWS, strict=False)
            yield np.stack([np.rot90(view, -turns)[:, ::mirror] for view, (turns, mirror) in seen])
