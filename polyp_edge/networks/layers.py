"""The convolution units that the networks are made of, named so that weights load by name."""

from keras import KerasTensor, layers


def conv(
    x: KerasTensor, name: str, channels: int, kernel: int = 1, stride: int = 1, relu: bool = True
) -> KerasTensor:
    x = layers.Conv2D(channels, kernel, stride, "same", use_bias=False, name=f"{name}_conv")(x)
    return _normalise(x, name, relu)


def depthwise(
    x: KerasTensor, name: str, kernel: int = 3, stride: int = 1, relu: bool = True
) -> KerasTensor:
    x = layers.DepthwiseConv2D(kernel, stride, "same", use_bias=False, name=f"{name}_conv")(x)
    return _normalise(x, name, relu)


def separable(x: KerasTensor, name: str, channels: int) -> KerasTensor:
    x = layers.DepthwiseConv2D(3, padding="same", use_bias=False, name=f"{name}_dw")(x)
    return conv(x, name, channels)


def _normalise(x: KerasTensor, name: str, relu: bool) -> KerasTensor:
    # PyTorch's epsilon, for pretrained weights; a low momentum, so that short runs catch up.
    x = layers.BatchNormalization(momentum=0.95, epsilon=1e-5, name=f"{name}_bn")(x)
    return layers.ReLU(name=f"{name}_relu")(x) if relu else x
