"""The start of Inception-v4 (Szegedy et al., 2017), with Hyb-SSDNet's wider first convolutions.

A unit is named for its place in the hub's model: `stem4_branch1_2` is `features.4.branch1.2`.
"""

import keras
import numpy as np
from keras import KerasTensor, layers

from . import hub
from .layers import Units

HUB_NAME = "timm/inception_v4.tf_in1k"
EPSILON = 1e-3
_HALF_SCALE = np.full(3, 127.5, np.float32)  # it was trained on pixels from -1 to 1


def stem(image: KerasTensor, units: Units) -> KerasTensor:
    """384 channels, 35 a side from an input of 299."""

    def unpadded(x: KerasTensor, name: str, channels: int, stride: int = 1) -> KerasTensor:
        return units.conv(x, name, channels, 3, stride, padding="valid")

    x = unpadded(unpadded(image, "stem0", 64, stride=2), "stem1", 64)
    x = units.conv(x, "stem2", 64, 3)
    x = layers.Concatenate()([layers.MaxPooling2D(3, 2)(x), unpadded(x, "stem3_conv", 96, 2)])
    short = unpadded(units.conv(x, "stem4_branch0_0", 64), "stem4_branch0_1", 96)
    for index, kernel in enumerate(((1, 1), (1, 7), (7, 1))):
        x = units.conv(x, f"stem4_branch1_{index}", 64, kernel)
    x = layers.Concatenate()([short, unpadded(x, "stem4_branch1_3", 96)])
    return layers.Concatenate()([unpadded(x, "stem5_conv", 192, 2), layers.MaxPooling2D(3, 2)(x)])


def module_a(x: KerasTensor, index: int, units: Units) -> KerasTensor:
    """The Inception-A module number `index`, from 0."""
    name = f"module{6 + index}_branch"
    pooled = layers.AveragePooling2D(3, 1, "same")(x)
    deep = units.conv(units.conv(x, f"{name}2_0", 64), f"{name}2_1", 96, 3)
    return layers.Concatenate()(
        [
            units.conv(x, f"{name}0", 96),
            units.conv(units.conv(x, f"{name}1_0", 64), f"{name}1_1", 96, 3),
            units.conv(deep, f"{name}2_2", 96, 3),
            units.conv(pooled, f"{name}3_1", 96),
        ]
    )


def load_imagenet(model: keras.Model) -> None:
    """The widened stem computes what the pretrained one does.

    Each filter is doubled, and the next layer's weight on it is shared between the two. The
    shares are uneven, or the twins would get equal gradients and never differ.
    """
    source, rng = hub.fetch(HUB_NAME), np.random.default_rng(0)
    for name in hub.units(model, ("stem", "module")):
        key = "features." + name.removeprefix("stem").removeprefix("module").replace("_", ".")
        unit = hub.read_unit(source, f"{key}.conv", f"{key}.bn")
        if name == "stem0":
            unit = hub.take_raw_pixels(unit, _HALF_SCALE, _HALF_SCALE, EPSILON)
        if name in ("stem0", "stem1"):
            unit = [np.concatenate([part, part], axis=-1) for part in unit]
        if name in ("stem1", "stem2"):
            share = rng.uniform(0.4, 0.6, unit[0].shape)
            unit[0] = np.concatenate([unit[0] * share, unit[0] * (1 - share)], axis=2)
        hub.set_unit(model, name, unit)
