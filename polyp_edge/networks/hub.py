"""ImageNet weights from the model hub, in PyTorch's layout, into our convolution units."""

from collections.abc import Callable, Iterator

import keras
import numpy as np
from keras import layers

from ..runtime.arrays import Array
from ..runtime.errors import ModelError, reason

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255

Unit = list[Array]  # a kernel, then its BatchNorm's gamma, beta, mean and variance


def fetch(name: str) -> dict[str, Array]:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    try:
        return load_file(hf_hub_download(name, "model.safetensors"))
    except Exception as error:  # the hub client raises its HTTP library's errors too
        raise ModelError(
            f"cannot fetch {name} ({reason(error)}); offline, pass --weights"
        ) from error


def units(model: keras.Model, prefixes: tuple[str, ...]) -> Iterator[str]:
    for layer in model.layers:
        if layer.name.startswith(prefixes) and layer.name.endswith("_conv"):
            yield layer.name.removesuffix("_conv")


def read_unit(source: dict[str, Array], conv: str, norm: str, depthwise: bool = False) -> Unit:
    kernel = source[f"{conv}.weight"].transpose((2, 3, 0, 1) if depthwise else (2, 3, 1, 0))
    parts = ("weight", "bias", "running_mean", "running_var")
    return [kernel, *(source[f"{norm}.{part}"] for part in parts)]


def set_unit(model: keras.Model, name: str, unit: Unit) -> None:
    model.get_layer(f"{name}_conv").set_weights(unit[:1])
    model.get_layer(f"{name}_bn").set_weights(unit[1:])


def take_raw_pixels(unit: Unit, mean: Array, std: Array, epsilon: float) -> Unit:
    """Fold (pixels - mean) / std into a first unit, at a magnitude that it can still train at."""
    kernel, gamma, beta, centre, variance = unit
    scale = std.mean()
    kernel = kernel * (scale / std)[:, None]
    centre = centre * scale + np.einsum("hwio,i->o", kernel, mean)
    return [kernel, gamma, beta, centre, (variance + epsilon) * scale**2 - epsilon]


def load_mobilenet(model: keras.Model, name: str, keys: Callable[[str], tuple[str, str]]) -> None:
    """Set the units `stem` and `stage*`. `keys` gives the hub's names for one's two layers.

    Kernels are turned half a circle. At stride 2 Keras pads the bottom right where PyTorch pads
    the top left, so this gives exactly the pretrained network upside down, with no padding
    operators in the exported graph.
    """
    source = fetch(name)
    for unit in units(model, ("stem", "stage")):
        depthwise = isinstance(model.get_layer(f"{unit}_conv"), layers.DepthwiseConv2D)
        kernel, *norm = read_unit(source, *keys(unit), depthwise)
        turned = [kernel[::-1, ::-1], *norm]
        if unit == "stem":
            epsilon = model.get_layer("stem_bn").epsilon
            turned = take_raw_pixels(turned, IMAGENET_MEAN, IMAGENET_STD, epsilon)
        set_unit(model, unit, turned)
