"""A loss on rare, large activations, which stretch an INT8 range and coarsen all the others.

The pretrained encoder's residual sums have them, above all in the picture's corners.
"""

import keras
from keras import KerasTensor, layers, ops

LIMIT = 4  # times the tensor's root mean square


def peak_head(model: keras.Model) -> KerasTensor | None:
    """For each image and residual sum, if any: the mean square of what lies beyond the limit."""
    sums = [layer.output for layer in model.layers if layer.name.endswith("_add")]
    if not sums:
        return None
    return layers.Concatenate(name="peaks")(
        [layers.Lambda(_excess, (1,), name=f"peaks{index}")(x) for index, x in enumerate(sums)]
    )


def _excess(x: KerasTensor) -> KerasTensor:
    values = ops.reshape(x, (ops.shape(x)[0], -1))
    usual = ops.sqrt(ops.mean(ops.square(values)) + 1e-6)
    return ops.mean(ops.square(ops.relu(ops.abs(values) / usual - LIMIT)), axis=1, keepdims=True)
