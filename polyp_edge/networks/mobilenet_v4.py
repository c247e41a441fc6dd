"""MobileNetV4-Conv-Small (Qin et al., 2024) without its 960-channel tail."""

from collections.abc import Sequence

import keras
from keras import KerasTensor, layers

from . import hub
from .layers import Units

HUB_NAME = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
UNITS = Units()

# Stages 0 and 1: (3x3 channels, 1x1 channels).
_PLAIN = ((32, 32), (96, 64))
# Stages 2 and 3, a row a block: (first depthwise kernel, middle one, expanded, output channels).
_BOTTLENECKS = (
    ((5, 5, 192, 96), *[(0, 3, 192, 96)] * 4, (3, 0, 384, 96)),
    ((3, 3, 576, 128), (5, 5, 512, 128), (0, 5, 512, 128), (0, 5, 384, 128))
    + ((0, 3, 512, 128),) * 2,
)


def encode(image: KerasTensor, depths: Sequence[int]) -> list[KerasTensor]:
    """Features at strides 4, 8, 16 and 32, with the first `depths` blocks of the last stages."""
    x = UNITS.conv(image, "stem", 32, 3, 2)
    features = []
    for stage, (wide, narrow) in enumerate(_PLAIN):
        x = UNITS.conv(UNITS.conv(x, f"stage{stage}_0", wide, 3, 2), f"stage{stage}_1", narrow)
        features.append(x)
    for stage, (blocks, depth) in enumerate(zip(_BOTTLENECKS, depths, strict=True), len(_PLAIN)):
        for index, block in enumerate(blocks[:depth]):
            x = _bottleneck(x, f"stage{stage}_{index}", block, stride=1 if index else 2)
        features.append(x)
    return features


def load_imagenet(model: keras.Model) -> None:
    hub.load_mobilenet(model, HUB_NAME, _hub_keys)


def _bottleneck(
    x: KerasTensor, name: str, block: tuple[int, int, int, int], stride: int
) -> KerasTensor:
    first, middle, expanded, channels = block
    y = UNITS.depthwise(x, f"{name}_dw_start", first, relu=False) if first else x
    y = UNITS.conv(y, f"{name}_pw_exp", expanded)
    if middle:
        y = UNITS.depthwise(y, f"{name}_dw_mid", middle, stride)
    y = UNITS.conv(y, f"{name}_pw_proj", channels, relu=False)
    return layers.Add(name=f"{name}_add")([x, y]) if stride == 1 else y


def _hub_keys(unit: str) -> tuple[str, str]:
    if unit == "stem":
        return "conv_stem", "bn1"
    key = "blocks." + unit.removeprefix("stage").replace("_", ".", 2)
    return f"{key}.conv", f"{key}.bn1" if key.count(".") == 2 else f"{key}.bn"
