"""Mobile-PolypNet (Karmakar and Nooshabadi, 2022): a U-Net of inverted residual blocks."""

import keras
from keras import KerasTensor, layers

from ..recipes import MobilePolypNet
from . import mobilenet_v2
from .layers import Units, freeze

UNITS = Units(bias=True, epsilon=1e-3, ceiling=6)
DROPOUT = 0.1
# A row a level: (blocks, expanded, output channels), as in the authors' checkpoint.
_ENCODER = ((3, 48, 8), (3, 96, 16), (3, 144, 32), (3, 144, 32), (6, 144, 32))
# A row a level: (upsampled, expanded, output channels).
_DECODER = ((16, 144, 32), (16, 96, 16), (16, 96, 16), (8, 48, 8), (8, 48, 8))


def build(network: MobilePolypNet) -> keras.Model:
    """Output: `mask` logits at the input's size. The paper's sigmoid is left to the runtime."""
    image = keras.Input((network.input_size, network.input_size, 3), name="image")
    variant = network.variant
    *skips, x = [None, *mobilenet_v2.encode(image)] if variant == "pt" else _encode(image, variant)

    for level, (narrow, expanded, channels) in enumerate(_DECODER):
        name, skip = f"decoder{level}", skips.pop()
        if variant == "maxpool":
            x = layers.UpSampling2D(name=f"{name}_up")(x)
        else:
            x = layers.Conv2DTranspose(narrow, 3, 2, "same", name=f"{name}_up")(x)
        if variant == "convskip":
            skip = UNITS.conv(skip, f"{name}_skip", narrow, 3)
        if skip is not None:  # MobileNetV2 has no map at full size
            x = layers.Concatenate(name=f"{name}_join")([x, skip])
        x = _level(x, name, (2, expanded, channels), 1, variant)

    x = UNITS.conv(UNITS.conv(x, "output0", 32, 3), "output1", 16, 3)
    mask = layers.Conv2D(1, 3, padding="same", name="mask")(x)
    model = keras.Model(image, {"mask": mask}, name="mobile_polypnet")
    freeze(model, ("stem", "stage"))
    return model


def _encode(image: KerasTensor, variant: str) -> list[KerasTensor]:
    x = UNITS.depthwise(UNITS.conv(image, "input0", 32, 3), "input1")
    features = [UNITS.conv(x, "input2", 32, relu=False)]
    for level, shape in enumerate(_ENCODER):
        x, stride = features[-1], 2
        if variant == "maxpool":
            x, stride = layers.MaxPooling2D(name=f"encoder{level}_pool")(x), 1
        features.append(_level(x, f"encoder{level}", shape, stride, variant))
    return features


def _level(
    x: KerasTensor, name: str, shape: tuple[int, int, int], stride: int, variant: str
) -> KerasTensor:
    blocks, expanded, channels = shape
    for index in range(blocks):
        step = 1 if index else stride
        x = UNITS.inverted_residual(x, f"{name}_{index}", expanded, channels, step, add=index > 0)
    return layers.Dropout(DROPOUT, name=f"{name}_dropout")(x) if variant == "dropout" else x
