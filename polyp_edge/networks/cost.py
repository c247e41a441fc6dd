"""What a network costs to run."""

import math

import keras
from keras import layers


def count_flops(model: keras.Model) -> int:
    """Two per multiply-add of every convolution, for one image."""
    total = 0
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D | layers.DepthwiseConv2D):
            total += math.prod(layer.kernel.shape) * math.prod(layer.output.shape[1:3])
        elif isinstance(layer, layers.Conv2DTranspose):  # its kernel meets each input pixel once
            total += math.prod(layer.kernel.shape) * math.prod(layer.input.shape[1:3])
    return 2 * total
