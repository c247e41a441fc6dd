"""Box metrics. Average precision is computed by pycocotools."""

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ..runtime.arrays import Array, Floats
from ..runtime.boxes import iou


@dataclass(frozen=True)
class Detections:
    """One image's found boxes, best first, and its true ones."""

    boxes: Floats
    scores: Floats
    truth: Floats

    def hits(self) -> Array:
        """Which boxes claim a true box of their own at IoU 0.5."""
        overlap = iou(self.boxes, self.truth)
        hits = np.zeros(len(self.boxes), bool)
        for index, row in enumerate(overlap):
            if row.max(initial=0) >= 0.5:
                hits[index] = True
                overlap[:, row.argmax()] = 0
        return hits


def precision_recall(images: Sequence[Detections], threshold: float) -> dict[str, float]:
    kept = np.concatenate([image.hits()[image.scores >= threshold] for image in images])
    hits, size = int(kept.sum()), sum(len(image.truth) for image in images)
    return {
        "precision": hits / max(len(kept), 1),
        "recall": hits / size,
        "f1": 2 * hits / (size + len(kept)),
    }


def average_precision(images: Sequence[Detections]) -> dict[str, float]:
    with contextlib.redirect_stdout(io.StringIO()):
        evaluator = _match(images, np.linspace(0.5, 0.95, 10))
        evaluator.accumulate()
    precision = evaluator.eval["precision"]
    return {"ap50": float(precision[0].mean()), "ap50_95": float(precision.mean())}


def resampled_ap50(images: Sequence[Detections], draws: Array) -> Array:
    """AP50 for each row of image indices that has a true box."""
    values = []
    with contextlib.redirect_stdout(io.StringIO()):
        evaluator = _match(images, np.array([0.5]))
        matches = evaluator.evalImgs
        for draw in draws:
            evaluator.evalImgs = [matches[index] for index in draw]
            evaluator.accumulate()
            values.append(evaluator.eval["precision"].mean())
    return np.array([value for value in values if value >= 0])


def _match(images: Sequence[Detections], thresholds: Array) -> Any:
    truth = _coco([(image.truth, np.ones(len(image.truth))) for image in images])
    evaluator = COCOeval(truth, _coco([(image.boxes, image.scores) for image in images]), "bbox")
    evaluator.params.iouThrs, evaluator.params.maxDets = thresholds, [100]
    evaluator.params.areaRng, evaluator.params.areaRngLbl = [[0, np.inf]], ["all"]
    evaluator.evaluate()
    return evaluator


def _coco(images: list[tuple[Array, Array]]) -> Any:
    rows = [
        {
            "image_id": image,
            "category_id": 1,
            "iscrowd": 0,
            "bbox": [left, top, right - left, bottom - top],
            "area": (right - left) * (bottom - top),
            "score": score,
        }
        for image, (boxes, scores) in enumerate(images)
        for (left, top, right, bottom), score in zip(boxes.tolist(), scores.tolist(), strict=True)
    ]
    coco = COCO()
    coco.dataset = {
        "images": [{"id": image} for image in range(len(images))],
        "categories": [{"id": 1}],
        "annotations": [row | {"id": number} for number, row in enumerate(rows, 1)],
    }
    coco.createIndex()
    return coco
