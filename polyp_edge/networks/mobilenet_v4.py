"""MobileNetV4-Conv-Small (Qin et al., 2024) without its 960-channel tail."""

import keras
import numpy as np
from keras import KerasTensor, layers

from ..runtime.errors import ModelError, reason
from .layers import conv, depthwise

HUB_NAME = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255

# Stages 0 and 1: (3x3 channels, 1x1 channels).
_PLAIN = ((32, 32), (96, 64))
# Stages 2 and 3, a row a block: (first depthwise kernel, middle one, expanded, output channels).
_BOTTLENECKS = (
    ((5, 5, 192, 96), *[(0, 3, 192, 96)] * 4, (3, 0, 384, 96)),
    ((3, 3, 576, 128), (5, 5, 512, 128), (0, 5, 512, 128), (0, 5, 384, 128))
    + ((0, 3, 512, 128),) * 2,
)


def encode(image: KerasTensor) -> list[KerasTensor]:
    """Features at strides 4, 8, 16 and 32, from raw 0..255 RGB."""
    x = conv(image, "stem", 32, 3, 2)
    features = []
    for stage, (wide, narrow) in enumerate(_PLAIN):
        x = conv(conv(x, f"stage{stage}_0", wide, 3, 2), f"stage{stage}_1", narrow)
        features.append(x)
    for stage, blocks in enumerate(_BOTTLENECKS, len(_PLAIN)):
        for index, block in enumerate(blocks):
            x = _bottleneck(x, f"stage{stage}_{index}", block, stride=1 if index else 2)
        features.append(x)
    return features


def freeze(model: keras.Model, stages: int) -> None:
    """Fix the stem and the first `stages` stages, whose large maps are the slowest to train."""
    prefixes = ("stem", *(f"stage{stage}_" for stage in range(stages))) if stages else ()
    for layer in model.layers:
        if layer.name.startswith(prefixes):
            layer.trainable = False


def load_imagenet(model: keras.Model) -> None:
    """Set the encoder's layers in `model` from the hub's ImageNet weights.

    Kernels are turned half a circle. At stride 2 Keras pads the bottom right where PyTorch pads
    the top left, so this gives exactly the pretrained network upside down, with no padding
    operators in the exported graph.
    """
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    try:
        source = load_file(hf_hub_download(HUB_NAME, "model.safetensors"))
    except Exception as error:  # the hub client raises its HTTP library's errors too
        raise ModelError(
            f"cannot fetch {HUB_NAME} ({reason(error)}); offline, pass --weights polypedge-s"
        ) from error
    for layer in model.layers:
        if not (layer.name.startswith(("stem", "stage")) and layer.name.endswith("_conv")):
            continue
        unit = layer.name.removesuffix("_conv")
        conv_key, norm_key = _hub_keys(unit)
        axes = (2, 3, 0, 1) if isinstance(layer, layers.DepthwiseConv2D) else (2, 3, 1, 0)
        kernel = source[f"{conv_key}.weight"].transpose(axes)[::-1, ::-1]
        parts = ("weight", "bias", "running_mean", "running_var")
        gamma, beta, mean, variance = (source[f"{norm_key}.{part}"] for part in parts)
        if unit == "stem":  # fold ImageNet's normalisation in, keeping the kernel's magnitude
            scale = _STD.mean()
            kernel = kernel * (scale / _STD)[:, None]
            mean = mean * scale + np.einsum("hwio,i->o", kernel, _MEAN)
            variance = (variance + 1e-5) * scale**2
        layer.set_weights([kernel])
        model.get_layer(f"{unit}_bn").set_weights([gamma, beta, mean, variance])


def _bottleneck(
    x: KerasTensor, name: str, block: tuple[int, int, int, int], stride: int
) -> KerasTensor:
    first, middle, expanded, channels = block
    y = depthwise(x, f"{name}_dw_start", first, relu=False) if first else x
    y = conv(y, f"{name}_pw_exp", expanded)
    if middle:
        y = depthwise(y, f"{name}_dw_mid", middle, stride)
    y = conv(y, f"{name}_pw_proj", channels, relu=False)
    return layers.Add(name=f"{name}_add")([x, y]) if stride == 1 else y


def _hub_keys(unit: str) -> tuple[str, str]:
    if unit == "stem":
        return "conv_stem", "bn1"
    key = "blocks." + unit.removeprefix("stage").replace("_", ".", 2)
    return f"{key}.conv", f"{key}.bn1" if key.count(".") == 2 else f"{key}.bn"
