"""The last layers, whose outputs the runtime decodes."""

from collections.abc import Sequence

import keras
from keras import KerasTensor, layers

from ..runtime.anchors import AnchorLevel


def ssd_heads(
    maps: dict[int, KerasTensor], levels: Sequence[AnchorLevel], kernel: int
) -> dict[str, KerasTensor]:
    """For each anchor, a `scores` logit and `boxes` offsets. The keys of `maps` name the layers."""
    scores, boxes = [], []
    for (key, x), level in zip(maps.items(), levels, strict=True):
        count = len(level.shapes)
        scores.append(layers.Reshape((-1, 1))(predict(x, f"scores{key}", count, -4.6, kernel)))
        boxes.append(layers.Reshape((-1, 4))(predict(x, f"boxes{key}", 4 * count, 0.0, kernel)))
    return {
        "scores": layers.Concatenate(axis=1, name="scores")(scores),
        "boxes": layers.Concatenate(axis=1, name="boxes")(boxes),
    }


def predict(x: KerasTensor, name: str, channels: int, bias: float, kernel: int = 1) -> KerasTensor:
    """A convolution that starts out answering `bias`, the prior, everywhere."""
    return layers.Conv2D(
        channels,
        kernel,
        padding="same",
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.01 / kernel),
        bias_initializer=keras.initializers.Constant(bias),
        name=name,
    )(x)
