"""Rewrites that leave a network's function alone and make it quantize well."""

from collections import defaultdict

import keras
import numpy as np
from keras import layers

from ..runtime.arrays import Array, Pixels

_CONVOLUTIONS = (layers.Conv2D, layers.DepthwiseConv2D)
_BATCH = 8
POWER = 0.5
FLOOR = 0.01


def fold_batch_norm(model: keras.Model) -> keras.Model:
    """A copy with each BatchNorm folded into the convolution before it.

    tf2onnx leaves those after a depthwise convolution as two more quantized operators.
    """
    readers = _readers(model)
    norms = {
        layer.name: after[0]
        for layer in model.layers
        if isinstance(layer, _CONVOLUTIONS)
        and len(after := readers[layer.name]) == 1
        and isinstance(after[0], layers.BatchNormalization)
    }

    def clone(layer: keras.Layer) -> keras.Layer:
        if layer in norms.values():
            return layers.Identity(name=layer.name)
        bias = {"use_bias": True} if isinstance(layer, _CONVOLUTIONS) else {}
        return type(layer).from_config(layer.get_config() | bias)

    folded = keras.models.clone_model(model, clone_function=clone)
    for layer in model.layers:
        if not layer.weights or layer in norms.values():
            continue
        weights = layer.get_weights()
        if isinstance(layer, _CONVOLUTIONS) and not layer.use_bias:
            weights.append(np.zeros(layer.output.shape[-1], np.float32))
        if norm := norms.get(layer.name):
            gamma, beta, mean, variance = norm.get_weights()
            kernel, bias = _scale_outputs(layer, weights, gamma / np.sqrt(variance + norm.epsilon))
            weights = [kernel, bias + beta - mean * gamma / np.sqrt(variance + norm.epsilon)]
        folded.get_layer(layer.name).set_weights(weights)
    return folded


def equalise(folded: keras.Model, pictures: list[Pixels]) -> None:
    """Even out the ranges of channels that share an INT8 scale, so quiet ones keep their detail.

    Between two convolutions a channel can be scaled up by the first and down by the second,
    with or without a ReLU between (Nagel et al., 2019).
    """
    readers = _readers(folded)
    links = []
    for layer in folded.layers:
        if isinstance(layer, _CONVOLUTIONS):
            last = layer
            while len(after := readers[last.name]) == 1 and _passes_scale(after[0]):
                last = after[0]
            if after and all(isinstance(reader, _CONVOLUTIONS) for reader in after):
                links.append((layer, last.output, after))
    peaks = [keras.ops.max(keras.ops.abs(tensor), axis=(1, 2)) for _, tensor, _ in links]
    probe = keras.Model(folded.input, peaks)
    measured = probe.predict(np.stack(pictures), batch_size=_BATCH, verbose=0)
    for (layer, _, after), per_picture in zip(links, measured, strict=True):
        peak = per_picture.max(axis=0) + 1e-9
        gain = np.maximum(peak / peak.max(), FLOOR) ** -POWER
        layer.set_weights(_scale_outputs(layer, layer.get_weights(), gain))
        for reader in after:
            kernel, bias = reader.get_weights()
            reader.set_weights([kernel / gain[:, None], bias])


def _scale_outputs(layer: keras.Layer, weights: list[Array], gain: Array) -> list[Array]:
    kernel, bias = weights
    depthwise = isinstance(layer, layers.DepthwiseConv2D)
    return [kernel * (gain[:, None] if depthwise else gain), bias * gain]


def _passes_scale(layer: keras.Layer) -> bool:
    plain_relu = isinstance(layer, layers.ReLU) and layer.max_value is None
    return plain_relu or isinstance(layer, layers.Identity)


def _readers(model: keras.Model) -> dict[str, list[keras.Layer]]:
    """For each layer's name, the layers that take its output."""
    maker = {id(layer.output): layer.name for layer in model.layers}
    readers = defaultdict(list)
    for layer in model.layers:
        for tensor in keras.tree.flatten(layer.input):
            readers[maker[id(tensor)]].append(layer)
    return readers
