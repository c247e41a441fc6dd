"""What a network costs to run."""

import math

import keras
from keras import layers


def count_flops(model: keras.Model) -> int:
    """Two per multiply-add of every convolution, for one image."""
    convolutions = (layers.Conv2D, layers.DepthwiseConv2D)
    return sum(
        2 * math.prod(layer.kernel.shape) * math.prod(layer.output.shape[1:3])
        for layer in model.layers
        if isinstance(layer, convolutions)
    )
