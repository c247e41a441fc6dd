"""The network's outputs into boxes and masks in the image's own pixels."""

import math

import numpy as np
from PIL import Image

from .anchors import decode_boxes
from .arrays import Array, Floats, Mask, Rect
from .boxes import MAX_BOXES, VOTE_SHARE, area, nms, no_boxes
from .engines import Outputs
from .regions import find_regions

MAX_CANDIDATES = 1000
OUTLINE_SHARE = 0.55  # of the best score, for a box to be outlined
OUTSIDE_SLOPE = 40  # logits lost for each box's width outside it
LEAST_PEAK = 3
NO_POLYP = np.full((1, 1), -60, np.float32)  # mask logits for a frame with no box


def sigmoid(logits: Array) -> Floats:
    return np.asarray(1 / (1 + np.exp(np.minimum(-logits, 60))), np.float32)


def find_boxes(
    outputs: Outputs, anchors: Floats, crop: Rect, score_threshold: float, nms_iou: float
) -> tuple[Floats, Floats]:
    """Boxes inside the crop, best first, and their scores."""
    if "scores" in outputs:
        boxes, scores = _from_anchors(outputs, anchors, score_threshold, nms_iou)
    else:
        boxes, scores = find_regions(sigmoid(outputs["mask"][..., 0]))
        kept = np.flatnonzero(scores >= score_threshold)[:MAX_BOXES]
        boxes, scores = boxes[kept] / np.float32(len(outputs["mask"])), scores[kept]
    placed = np.minimum(boxes, 1) * ([crop.width, crop.height] * 2) + [crop.left, crop.top] * 2
    return placed.astype(np.float32), scores


def _from_anchors(
    outputs: Outputs, anchors: Floats, score_threshold: float, nms_iou: float
) -> tuple[Floats, Floats]:
    logits, least = outputs["scores"][:, 0], score_threshold * VOTE_SHARE
    chosen = (logits >= (math.log(least / (1 - least)) if least else -math.inf)).nonzero()[0]
    if not len(chosen):
        return no_boxes()
    chosen = chosen[(-logits[chosen]).argsort(kind="stable")[:MAX_CANDIDATES]]
    boxes = decode_boxes(outputs["boxes"].take(chosen, axis=0), anchors.take(chosen, axis=0))
    boxes = np.minimum(np.maximum(boxes, 0), 1)
    inside = area(boxes) > 0
    return nms(boxes[inside], sigmoid(logits[chosen[inside]]), nms_iou, score_threshold)


def fit_to_boxes(logits: Floats, boxes: Floats, scores: Floats, crop: Rect) -> Floats:
    """Mask logits that agree with the boxes: no outline far from one, and never none at all.

    They fade outside the boxes, where a cut would leave straight edges.
    """
    cells = len(logits)
    strong = boxes[scores >= OUTLINE_SHARE * scores[0]]
    corners = (strong - [crop.left, crop.top] * 2) * ([cells / crop.width, cells / crop.height] * 2)
    low, high = corners[:, :2, None], corners[:, 2:, None]
    distance = np.abs(np.arange(0.5, cells) - (low + high) / 2) / (high - low + 2)
    loss = (OUTSIDE_SLOPE * np.maximum(distance - 0.5, 0)).astype(np.float32)
    fitted = logits - np.maximum(loss[:, 0, None, :], loss[:, 1, :, None]).min(axis=0)
    return np.asarray(fitted + max(0, LEAST_PEAK - fitted.max()), np.float32)


def scale_mask(logits: Floats, crop: Rect, shape: tuple[int, int]) -> Mask:
    """Where the bilinearly enlarged logits are positive. Only the part near any is enlarged."""
    mask = np.zeros(shape, bool)
    positive = logits > 0
    if len(rows := np.flatnonzero(positive.any(axis=1))):
        columns = np.flatnonzero(positive.any(axis=0))
        left, right = _reach(columns, logits.shape[1], crop.width)
        top, bottom = _reach(rows, logits.shape[0], crop.height)
        part = Rect(left, top, right, bottom)
        mask[crop.slices][part.slices] = _enlarge(logits, crop, part) > 0
    return mask


def scale_probabilities(logits: Floats, crop: Rect, shape: tuple[int, int]) -> Floats:
    probabilities = np.zeros(shape, np.float32)
    whole = Rect(0, 0, crop.width, crop.height)
    probabilities[crop.slices] = sigmoid(_enlarge(logits, crop, whole))
    return probabilities


def _reach(indices: Array, cells: int, length: int) -> tuple[int, int]:
    """The pixels that cells with these sorted indices can colour."""
    first, last = (int(indices[0]) - 1) / cells, (int(indices[-1]) + 2) / cells
    return max(0, math.floor(first * length)), min(length, math.ceil(last * length))


def _enlarge(logits: Floats, crop: Rect, part: Rect) -> Floats:
    rows, columns = logits.shape
    box = (
        part.left * columns / crop.width,
        part.top * rows / crop.height,
        part.right * columns / crop.width,
        part.bottom * rows / crop.height,
    )
    size = (part.width, part.height)
    return np.asarray(Image.fromarray(logits).resize(size, Image.Resampling.BILINEAR, box))
