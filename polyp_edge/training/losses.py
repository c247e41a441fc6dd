"""The mask and box losses, for the targets of `targets.py`."""

import keras
from keras import KerasTensor, layers, ops

from ..runtime.anchors import CENTRE_STEP, MAX_LOG_SIZE, SIZE_STEP


def with_losses(model: keras.Model, optimizer: keras.Optimizer) -> keras.Model:
    """A compiled view of `model` whose outputs line up with a batch's targets."""
    outputs = {"box": layers.Concatenate()([model.output["boxes"], model.output["scores"]])}
    losses: dict[str, object] = {"box": box_loss}
    if "mask" in model.output:
        outputs["mask"] = layers.UpSampling2D(interpolation="bilinear")(model.output["mask"])
        losses["mask"] = mask_loss
    trainer = keras.Model(model.input, outputs)
    # XLA is slower than oneDNN on a CPU; JAX is always compiled.
    trainer.compile(optimizer, losses, jit_compile=keras.backend.backend() == "jax")
    return trainer


def mask_loss(target: KerasTensor, logits: KerasTensor) -> KerasTensor:
    """Weighted cross-entropy, plus Dice on the images that have a polyp."""
    truth, weight = target[..., :1], target[..., 1:]

    def total(values: KerasTensor) -> KerasTensor:
        return ops.sum(values * weight, axis=(1, 2, 3))

    entropy = total(ops.softplus(logits) - logits * truth) / ops.maximum(total(1.0), 1)
    predicted, size = ops.sigmoid(logits), total(truth)
    dice = 1 - (2 * total(predicted * truth) + 1) / (total(predicted) + size + 1)
    return entropy + dice * ops.cast(size > 0, dice.dtype)


def box_loss(target: KerasTensor, output: KerasTensor) -> KerasTensor:
    """Smooth L1 on matched anchors, and a focal loss whose target is the box's own overlap.

    The second is the quality focal loss of Li et al., 2020: better boxes get higher scores.
    """
    wanted, matched = target[..., :4], target[..., 4]
    offsets, logits = output[..., :4], output[..., 4]
    quality = ops.stop_gradient(_overlap(wanted, offsets)) * matched
    focal = ops.square(ops.sigmoid(logits) - quality) * (ops.softplus(logits) - logits * quality)
    error = ops.abs(offsets - wanted)
    smooth = ops.mean(ops.where(error < 0.5, ops.square(error), error - 0.25), axis=-1)
    # Large polyps match many more anchors than small ones; count each image alike.
    matches = ops.sum(matched, axis=1)
    regression = ops.sum(smooth * matched, axis=1) / ops.maximum(matches, 1)
    return ops.sum(focal, axis=1) / ops.maximum(ops.mean(matches), 1) + 0.5 * regression


def _overlap(first: KerasTensor, second: KerasTensor) -> KerasTensor:
    """IoU of two boxes given as offsets from one anchor, whose own size cancels out."""
    centres = [box[..., :2] * CENTRE_STEP for box in (first, second)]
    a, b = (ops.exp(ops.minimum(box[..., 2:] * SIZE_STEP, MAX_LOG_SIZE)) for box in (first, second))
    sides = ops.clip((a + b) / 2 - ops.abs(centres[0] - centres[1]), 0, ops.minimum(a, b))
    shared = sides[..., 0] * sides[..., 1]
    return shared / (a[..., 0] * a[..., 1] + b[..., 0] * b[..., 1] - shared + 1e-9)
