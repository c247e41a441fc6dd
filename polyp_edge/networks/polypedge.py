"""PolypEdge: a mobile encoder, a separable feature pyramid, a mask head and SSD box heads."""

import keras
from keras import KerasTensor, layers

from ..recipes import Network
from . import mobilenet_v4
from .layers import conv, separable


def build(network: Network) -> keras.Model:
    """Outputs: `mask` logits at stride 4, and per anchor a `scores` logit and `boxes` offsets."""
    image = keras.Input((network.input_size, network.input_size, 3), name="image")
    fine, *features = mobilenet_v4.encode(image)
    width = network.pyramid_channels

    levels: list[KerasTensor] = []
    for stride, feature in zip((32, 16, 8), reversed(features), strict=True):
        x = conv(feature, f"lateral{stride}", width)
        if levels:
            x = _merge(x, levels[0], f"merge{stride}")
        levels.insert(0, separable(x, f"pyramid{stride}", width))

    outputs = {}
    if channels := network.mask_channels:
        narrow = conv(levels[0], "narrow8", channels)
        x = _merge(conv(fine, "lateral4", channels), narrow, "merge4")
        outputs["mask"] = _predict(separable(x, "pyramid4", channels), "mask", 1, bias=-2.0)

    scores, boxes = [], []
    for stride, x, anchors in zip((8, 16, 32), levels, network.anchor_levels(), strict=True):
        x = separable(x, f"head{stride}", width)
        count = len(anchors.shapes)
        scores.append(layers.Reshape((-1, 1))(_predict(x, f"scores{stride}", count, bias=-4.6)))
        boxes.append(layers.Reshape((-1, 4))(_predict(x, f"boxes{stride}", 4 * count, bias=0.0)))
    outputs["scores"] = layers.Concatenate(axis=1, name="scores")(scores)
    outputs["boxes"] = layers.Concatenate(axis=1, name="boxes")(boxes)
    return keras.Model(image, outputs, name="polypedge")


def _merge(fine: KerasTensor, coarse: KerasTensor, name: str) -> KerasTensor:
    # Bilinear, because XNNPACK has no INT8 nearest resize.
    larger = layers.UpSampling2D(interpolation="bilinear", name=f"{name}_up")(coarse)
    return layers.Add(name=name)([fine, larger])


def _predict(x: KerasTensor, name: str, channels: int, bias: float) -> KerasTensor:
    """A last 1x1 convolution that starts out answering `bias`, the prior, everywhere."""
    return layers.Conv2D(
        channels,
        1,
        kernel_initializer=keras.initializers.RandomNormal(stddev=0.01),
        bias_initializer=keras.initializers.Constant(bias),
        name=name,
    )(x)
