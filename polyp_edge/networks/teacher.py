"""A network too slow for a device, to teach one that is not: DINOv2 with a light mask head."""

import keras
from keras import layers

from ..recipes import Teacher
from . import dinov2
from .heads import predict
from .layers import Units

UNITS = Units()
TAPS = (2, 5, 8, 11)  # the blocks that the head reads


def build(network: Teacher) -> keras.Model:
    """Outputs: `mask` logits, four to a patch each way, and the ninth block's `features`."""
    image = keras.Input((network.input_size, network.input_size, 3), name="image")
    blocks = dinov2.encode(image)
    maps = [dinov2.as_map(blocks[index], f"tap{index}") for index in TAPS]
    x = UNITS.conv(layers.Concatenate(name="taps")(maps), "fuse", 128)
    for index, channels in enumerate((64, 32)):
        x = layers.UpSampling2D(interpolation="bilinear", name=f"decoder{index}_up")(x)
        x = UNITS.conv(x, f"decoder{index}", channels, 3)
    # Fine-tuning leaves the last block with little but the mask itself.
    outputs = {"mask": predict(x, "mask", 1, bias=-2.0), "features": maps[-2]}
    return keras.Model(image, outputs, name="teacher")
