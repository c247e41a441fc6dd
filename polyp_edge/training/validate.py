"""A quick, batched score of the float model, for choosing among checkpoints."""

import keras
import numpy as np
from PIL import Image

from ..evaluation.frames import auc
from .frames import Frame


def validate(model: keras.Model, frames: list[Frame], batch_size: int) -> dict[str, float]:
    """Dice at the input's size, and the frames' AUC if some are polyp-free."""
    dices, best = [], []
    for start in range(0, len(frames), batch_size):
        batch = frames[start : start + batch_size]
        padded = batch + batch[:1] * (batch_size - len(batch))  # one shape, so one compilation
        outputs = model.predict_on_batch(np.stack([f.picture for f in padded]).astype(np.float32))
        for frame, logits, scores in zip(batch, outputs["mask"], outputs["scores"], strict=False):
            best.append(scores.max())
            if frame.has_polyp and frame.mask is not None:
                full = Image.fromarray(logits[..., 0]).resize(
                    frame.mask.shape, Image.Resampling.BILINEAR
                )
                found, truth = np.asarray(full) > 0, frame.mask > 127
                dices.append(2 * (found & truth).sum() / max(1, found.sum() + truth.sum()))
    figures = {"dice": float(np.mean(dices))}
    polyp = np.array([frame.has_polyp for frame in frames])
    if not polyp.all():
        figures["auc"] = auc(np.array(best)[polyp], np.array(best)[~polyp])
    return figures
