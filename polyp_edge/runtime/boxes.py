"""Box geometry and non-maximum suppression. Boxes are xyxy rows."""

import numpy as np

from .arrays import Array, Floats

MAX_BOXES = 100
VOTE_IOU = 0.6  # a rival overlaps the kept box this much,
VOTE_SHARE = 0.5  # and has this share of its score


def iou(first: Array, second: Array) -> Array:
    """Intersection over union of every pair, (len(first), len(second))."""
    a, b = first.T[:, :, None], np.ascontiguousarray(second.T)[:, None]
    sides = np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0)
    shared = sides[0] * sides[1]
    return shared / np.maximum(area(first)[:, None] + area(second)[None] - shared, 1e-12)


def no_boxes() -> tuple[Floats, Floats]:
    return np.empty((0, 4), np.float32), np.empty(0, np.float32)


def area(boxes: Array) -> Array:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])


def nms(
    boxes: Floats, scores: Floats, iou_threshold: float, min_score: float, limit: int = MAX_BOXES
) -> tuple[Floats, Floats]:
    """Greedy NMS, best first. A kept box is the score-weighted mean of its close rivals.

    INT8 scores often tie, and averaging keeps a tie from deciding where the box is.
    """
    order = (-scores).argsort(kind="stable")
    boxes, scores = boxes.take(order, axis=0), scores[order]
    kept_boxes: list[Array] = []
    kept_scores: list[float] = []
    while len(scores) and scores[0] >= min_score and len(kept_scores) < limit:
        overlap = iou(boxes[:1], boxes)[0]
        overlap[0] = 1
        rivals = (overlap >= max(VOTE_IOU, iou_threshold)) & (scores >= scores[0] * VOTE_SHARE)
        votes = scores * rivals
        kept_boxes.append(np.einsum("n,nk->k", votes, boxes) / votes.sum())
        kept_scores.append(scores[0])
        rest = overlap < iou_threshold
        boxes, scores = boxes[rest], scores[rest]
    return np.array(kept_boxes, np.float32).reshape(-1, 4), np.array(kept_scores, np.float32)
