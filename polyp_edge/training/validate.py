"""A quick, batched score of the float model, for choosing among checkpoints."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from PIL import Image

from ..datasets.masks import boxes_from_mask
from ..evaluation.frames import auc
from ..evaluation.pixels import dice
from ..runtime.anchors import decode_boxes
from ..runtime.arrays import Floats, Pixels
from ..runtime.boxes import iou
from .frames import Frame

FIGURES = {"dice": "Dice", "box_iou": "box IoU", "auc": "frame AUC"}


def validate(
    predict: Callable[[Pixels], dict[str, Floats]],
    frames: list[Frame],
    anchors: Floats,
    batch_size: int,
) -> dict[str, float]:
    """Dice where there are masks, the best box's IoU where there are only boxes, and frame AUC."""
    terms, best = defaultdict(list), []
    for start in range(0, len(frames), batch_size):
        batch = frames[start : start + batch_size]
        padded = batch + batch[:1] * (batch_size - len(batch))  # one shape, so one compilation
        outputs = predict(np.stack([f.picture for f in padded]))
        for index, frame in enumerate(batch):
            best.append(outputs["scores" if "scores" in outputs else "mask"][index].max())
            if not frame.has_polyp or frame.shape is None:
                continue
            truth = frame.shape > 127
            if frame.outlined and "mask" in outputs:
                logits = Image.fromarray(outputs["mask"][index, ..., 0])
                found = np.asarray(logits.resize(truth.shape, Image.Resampling.BILINEAR)) > 0
                terms["dice"].append(dice(found, truth))
            elif "scores" in outputs:
                top = [outputs["scores"][index].argmax()]
                box = decode_boxes(outputs["boxes"][index, top], anchors[top]) * len(truth)
                terms["box_iou"].append(iou(box, boxes_from_mask(truth, 1)).max(initial=0))
    figures = {name: float(np.mean(values)) for name, values in terms.items()}
    polyp = np.array([frame.has_polyp for frame in frames])
    if not polyp.all():
        figures["auc"] = auc(np.array(best)[polyp], np.array(best)[~polyp])
    return figures
