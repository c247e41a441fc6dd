"""What the losses compare the network's outputs with."""

import cv2
import numpy as np

from ..datasets.masks import boxes_from_mask
from ..runtime.anchors import decode_boxes, encode_boxes
from ..runtime.arrays import Floats, Pixels
from ..runtime.boxes import iou

MATCH_IOU = 0.5
MIN_MATCHES = 6  # so that a polyp between the anchors' sizes still teaches


def mask_target(mask: Pixels) -> Floats:
    """At half size: the polyp's share of each pixel, and a weight that stresses its outline."""
    half = len(mask) // 2
    share = cv2.resize(mask, (half, half), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    weight = 1 + 5 * np.abs(cv2.blur(share, (half // 10 | 1,) * 2) - share)
    return np.stack([share, weight], axis=-1).astype(np.float32)


def box_target(mask: Pixels, anchors: Floats) -> Floats:
    """For each anchor: four offsets, then 1 if it is matched to a polyp."""
    target = np.zeros((len(anchors), 5), np.float32)
    boxes = boxes_from_mask(mask > 127, min_pixels=max(4, mask.size // 4096)) / len(mask)
    if not len(boxes):
        return target
    overlap = iou(boxes, decode_boxes(target[:, :4], anchors))
    matched = overlap.max(axis=0) >= MATCH_IOU
    owner = overlap.argmax(axis=0)
    for index, box in enumerate(boxes):
        # Anchors that enclose a small box tie on overlap; the nearest should win.
        distance = np.abs(anchors[:, :2] - (box[:2] + box[2:]) / 2) @ np.ones(2, np.float32)
        best = np.argpartition(0.1 * distance - overlap[index], MIN_MATCHES)[:MIN_MATCHES]
        matched[best], owner[best] = True, index
    target[matched, :4] = encode_boxes(boxes[owner[matched]], anchors[matched])
    target[matched, 4] = 1
    return target
