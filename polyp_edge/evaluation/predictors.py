"""The two things that can be scored: a model, and a folder of prediction maps."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from ..datasets import digests
from ..datasets.masks import boxes_from_mask, read_levels
from ..datasets.names import stem_key
from ..datasets.samples import Dataset
from ..files import image_names
from ..runtime.arrays import Floats, Pixels
from ..runtime.errors import DataError
from ..runtime.model import Model

LOW_THRESHOLD = 0.01  # for Dice and AP, to be comparable with published figures
MAP_THRESHOLD = 0.5


@dataclass(frozen=True)
class Prediction:
    boxes: Floats
    scores: Floats
    probabilities: Callable[[], Floats | None]
    usable: bool = True
    trained_on: bool = False


Predictor = Callable[[Path, Pixels], Prediction]


def from_model(model: Model) -> Predictor:
    sensitive = Model(model.info, model.infer, min(LOW_THRESHOLD, model.score_threshold))
    seen = digests.unpack(model.info.trained_on)

    def predict(_: Path, pixels: Pixels) -> Prediction:
        result = sensitive.predict(pixels)
        known = digests.digest(pixels) in seen
        return Prediction(result.boxes, result.scores, result.probabilities, result.usable, known)

    return predict


def from_maps(folder: Path, dataset: Dataset) -> Predictor:
    """Grey maps named after the images or their masks, in `folder` or in `folder`/SET."""
    if (folder / dataset.name).is_dir():
        folder /= dataset.name
    named: dict[str, list[Path]] = {}
    for path in (folder / name for name in image_names(folder)):
        named.setdefault(stem_key(path.stem.removesuffix(".mask")), []).append(path)
    maps = {}
    for sample in dataset.samples:
        own, label = (stem_key(path.stem) for path in (sample.image, sample.mask or sample.image))
        match named.get(own) or named.get(label):
            case [path]:
                maps[sample.image] = path
            case [first, second, *_]:
                raise DataError(f"{sample.image}: has two predictions, {first} and {second}")
            case _:
                raise DataError(
                    f"{sample.image}: has no prediction in {folder}; --only LIST scores a subset"
                )

    def predict(image: Path, pixels: Pixels) -> Prediction:
        levels = Image.fromarray(read_levels(maps[image]))
        values = np.asarray(levels.resize(pixels.shape[1::-1], Image.Resampling.BILINEAR))
        boxes = boxes_from_mask(values > MAP_THRESHOLD)
        windows = [values[top:bottom, left:right] for left, top, right, bottom in boxes.astype(int)]
        scores = np.array([w[w > MAP_THRESHOLD].mean() for w in windows], np.float32)
        order = np.argsort(-scores, kind="stable")
        return Prediction(boxes[order], scores[order], lambda: values)

    return predict
