"""Hyb-SSDNet (Souaidi and El Ansari, 2022): weighted Inception-v4 maps, fused, under an SSD."""

import keras
from keras import KerasTensor, layers, ops

from ..recipes import HybSsdNet
from . import inception_v4
from .heads import ssd_heads
from .layers import Units

REDUCTION = 2
_FUSIONS = {"concatenate": layers.Concatenate, "sum": layers.Add, "average": layers.Average}


def build(network: HybSsdNet) -> keras.Model:
    """Outputs: per anchor, a `scores` logit and `boxes` offsets."""
    image = keras.Input((network.input_size, network.input_size, 3), name="image")
    units = Units(
        epsilon=inception_v4.EPSILON, initializer="he_normal", l2_weight=network.l2_weight
    )
    taps = [inception_v4.stem(image, units)]
    for index in range(1 if network.taps == "stem-a" else 2):
        taps.append(inception_v4.module_a(taps[-1], index, units))
    if network.taps == "a-a":
        del taps[0]

    if network.weighting:
        taps = [_weigh(tap, f"weigh{index}") for index, tap in enumerate(taps)]
    x = _FUSIONS[network.fusion](name="fusion")(taps)
    if network.normalisation == "batch":
        x = units.normalise(x, "fusion", relu=False)
    if network.normalisation == "l2":
        x = L2Normalisation(name="fusion_l2")(x)
    x = layers.ReLU(name="fusion_relu")(x)

    maps = {}
    for level, channels in enumerate(network.pyramid_channels, 1):
        if 1 < level < 6:
            x = units.conv(x, f"pyramid{level}_down", channels, 3, 2)
        if level == 6:
            x = units.conv(x, "pyramid6_down", channels, x.shape[1], padding="valid")
        maps[level] = x = units.conv(x, f"pyramid{level}", channels)
    outputs = ssd_heads(maps, network.anchor_levels(), kernel=3)
    return keras.Model(image, outputs, name="hyb_ssdnet")


class L2Normalisation(layers.Layer):  # type: ignore[misc]
    """Unit length over the channels, in operators that both converters quantize."""

    def call(self, x: KerasTensor) -> KerasTensor:
        energy = ops.sum(ops.square(x), axis=-1, keepdims=True)
        return x * ops.rsqrt(ops.maximum(energy, 1e-12))


def _weigh(x: KerasTensor, name: str) -> KerasTensor:
    """The larger of channel and spatial squeeze-and-excitation (Roy et al., 2018)."""
    channels = x.shape[-1]
    squeezed = layers.GlobalAveragePooling2D(keepdims=True)(x)
    squeezed = layers.Conv2D(channels // REDUCTION, 1, name=f"{name}_squeeze")(squeezed)
    by_channel = layers.Conv2D(channels, 1, name=f"{name}_excite")(layers.ReLU()(squeezed))
    by_place = layers.Conv2D(1, 1, name=f"{name}_spatial")(x)
    gates = [layers.Activation("sigmoid")(logits) for logits in (by_channel, by_place)]
    # No value of x is negative, so the larger gate gives the larger product.
    return layers.Multiply(name=name)([x, layers.Maximum()(gates)])
