"""MobileNetV2 (Sandler et al., 2018), the encoder of Mobile-PolypNet's PT variant."""

import keras
from keras import KerasTensor

from . import hub
from .layers import Units

HUB_NAME = "timm/mobilenetv2_100.ra_in1k"
UNITS = Units(ceiling=6)
# Stages 1 to 6: (channels, blocks, the first block's stride).
_STAGES = ((24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1))
_OUTER_KEYS = {
    "stem": ("conv_stem", "bn1"),
    "stage0_dw": ("blocks.0.0.conv_dw", "blocks.0.0.bn1"),
    "stage0_project": ("blocks.0.0.conv_pw", "blocks.0.0.bn2"),
    "stage7": ("conv_head", "bn2"),
}
_BLOCK_KEYS = {
    "expand": ("conv_pw", "bn1"),
    "dw": ("conv_dw", "bn2"),
    "project": ("conv_pwl", "bn3"),
}


def encode(image: KerasTensor) -> list[KerasTensor]:
    """The last features at strides 2, 4, 8, 16 and 32."""
    x = UNITS.depthwise(UNITS.conv(image, "stem", 32, 3, 2), "stage0_dw")
    x = UNITS.conv(x, "stage0_project", 16, relu=False)
    features = []
    for stage, (channels, blocks, stride) in enumerate(_STAGES, 1):
        if stride == 2:
            features.append(x)
        for index in range(blocks):
            name, step = f"stage{stage}_{index}", 1 if index else stride
            x = UNITS.inverted_residual(x, name, 6 * x.shape[-1], channels, step, add=index > 0)
    return [*features, UNITS.conv(x, "stage7", 1280)]


def load_imagenet(model: keras.Model) -> None:
    hub.load_mobilenet(model, HUB_NAME, _hub_keys)


def _hub_keys(unit: str) -> tuple[str, str]:
    if unit in _OUTER_KEYS:
        return _OUTER_KEYS[unit]
    stage, index, part = unit.removeprefix("stage").split("_")
    conv, norm = _BLOCK_KEYS[part]
    return f"blocks.{stage}.{index}.{conv}", f"blocks.{stage}.{index}.{norm}"
