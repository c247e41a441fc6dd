"""PolypEdge: a mobile encoder, a separable feature pyramid, a mask head and SSD box heads."""

import keras
from keras import KerasTensor, layers

from ..recipes import PolypEdge
from . import mobilenet_v4
from .heads import predict, ssd_heads
from .layers import Units

UNITS = Units()
OPTIONAL = "refine"  # these blocks start as the identity, so a fine-tune can add them


def build(network: PolypEdge) -> keras.Model:
    """Outputs: `mask` logits at stride 4, and per anchor a `scores` logit and `boxes` offsets."""
    image = keras.Input((network.input_size, network.input_size, 3), name="image")
    fine, *features = mobilenet_v4.encode(image, network.encoder_blocks)
    width = network.pyramid_channels

    levels: list[KerasTensor] = []
    for stride, feature, blocks in reversed(
        list(zip((8, 16, 32), features, network.pyramid_blocks, strict=True))
    ):
        x = UNITS.conv(feature, f"lateral{stride}", width)
        if levels:
            x = _merge(x, levels[0], f"merge{stride}")
        x = UNITS.separable(x, f"pyramid{stride}", width)
        for index in range(blocks):  # wider where there are fewer cells to pay for
            name = f"{OPTIONAL}{stride}_{index}"
            x = UNITS.inverted_residual(x, name, width * stride // 4, width, stride=1, add=True)
        levels.insert(0, x)

    outputs = {}
    if channels := network.mask_channels:
        narrow = UNITS.conv(levels[0], "narrow8", channels)
        x = _merge(UNITS.conv(fine, "lateral4", channels), narrow, "merge4")
        outputs["mask"] = predict(UNITS.separable(x, "pyramid4", channels), "mask", 1, bias=-2.0)

    maps = {
        stride: UNITS.separable(x, f"head{stride}", width)
        for stride, x in zip((8, 16, 32), levels, strict=True)
    }
    outputs |= ssd_heads(maps, network.anchor_levels(), kernel=1)
    model = keras.Model(image, outputs, name="polypedge")
    for layer in model.layers:
        if layer.name.startswith(OPTIONAL) and layer.name.endswith("project_bn"):
            layer.gamma.assign(keras.ops.zeros_like(layer.gamma))
    return model


def _merge(fine: KerasTensor, coarse: KerasTensor, name: str) -> KerasTensor:
    # Bilinear, because XNNPACK has no INT8 nearest resize.
    larger = layers.UpSampling2D(interpolation="bilinear", name=f"{name}_up")(coarse)
    return layers.Add(name=name)([fine, larger])
