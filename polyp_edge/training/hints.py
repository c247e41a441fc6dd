"""A teacher's features as a second thing to learn, for what the few masks cannot show."""

import cv2
import keras
import numpy as np
from keras import KerasTensor, layers

from ..networks.layers import Units
from ..runtime.arrays import Array, Floats
from .frames import Frame

CHANNELS = 64
STRIDE = 16


def compress(features: Array, lit: Array) -> Array:
    """(frames, rows, columns, any) to CHANNELS principal components, and then a weight.

    They are half whitened, so that the first few do not drown the rest, and their variances sum
    to 1. Cells that are not `lit` get no weight.
    """
    sample = features[lit][:: 1 + int(lit.sum()) // 100_000].astype(np.float32)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    spread = np.sqrt(np.maximum(variances[-CHANNELS:], 1e-12))
    axes = (axes[:, -CHANNELS:] / np.sqrt(spread * spread.sum())).astype(np.float32)
    centre = sample.mean(axis=0)
    return np.stack(
        [
            np.dstack([(frame - centre) @ axes, weight]).astype(np.float16) * weight[..., None]
            for frame, weight in zip(features, lit, strict=True)
        ]
    )


class Hints:
    """Every frame's hints in one table. A scene carries only row numbers through augmentation."""

    def __init__(self, frames: list[Frame]) -> None:
        self._starts, parts, count = {}, [np.zeros((1, CHANNELS + 1), np.float16)], 1
        for frame in frames:
            if frame.hints is not None:
                self._starts[frame.digest] = count
                parts.append(frame.hints.reshape(-1, CHANNELS + 1))
                count += len(parts[-1])
        self._table = np.concatenate(parts)

    def __bool__(self) -> bool:
        return bool(self._starts)

    def rows(self, frame: Frame) -> Array:
        if frame.hints is None:
            return np.zeros(frame.picture.shape[:2], np.int32)
        side = len(frame.hints)
        cells = np.arange(side**2, dtype=np.int32).reshape(side, side) + self._starts[frame.digest]
        return cv2.resize(cells, frame.picture.shape[:2], interpolation=cv2.INTER_NEAREST_EXACT)

    def target(self, rows: Array) -> Floats:
        """For each of the student's cells: the mean hint at four points in it, and its weight."""
        near, far = STRIDE // 4, 3 * STRIDE // 4
        points = [rows[y::STRIDE, x::STRIDE] for y in (near, far) for x in (near, far)]
        return np.asarray(self._table[np.stack(points)].astype(np.float32).mean(axis=0))


def hint_head(model: keras.Model) -> KerasTensor:
    """Layers that guess the hints from a PolypEdge encoder. They are not part of the model."""
    middle, deep = (model.get_layer(f"lateral{stride}_conv").input for stride in (16, 32))
    deep = layers.UpSampling2D(interpolation="bilinear", name="hint_up")(deep)
    x = Units().conv(layers.Concatenate(name="hint_join")([middle, deep]), "hint", 192)
    return layers.Conv2D(CHANNELS, 1, kernel_initializer="zeros", name="hint")(x)
