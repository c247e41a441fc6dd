"""What the losses compare the network's outputs with."""

import cv2
import numpy as np

from ..recipes import MobilePolypNet, Network, Teacher
from ..runtime.anchors import encode_boxes
from ..runtime.arrays import Floats, Pixels
from ..runtime.boxes import iou

MATCH_IOU = 0.5
MIN_MATCHES = 6  # so that a polyp between the anchors' sizes still teaches


def mask_target_size(network: Network) -> int:
    if isinstance(network, Teacher):
        return network.input_size // 14 * 8
    return network.input_size // (1 if isinstance(network, MobilePolypNet) else 2)


def mask_target(mask: Pixels, size: int) -> Floats:
    """The polyp's share of each pixel, and a weight that stresses its outline."""
    share = cv2.resize(mask, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    weight = 1 + 5 * np.abs(cv2.blur(share, (size // 10 | 1,) * 2) - share)
    return np.stack([share, weight], axis=-1).astype(np.float32)


def box_target(mask: Pixels, anchors: Floats, corners: Floats) -> Floats:
    """For each anchor: four offsets, then 1 if it is matched. `corners` is the anchors as xyxy."""
    target = np.zeros((len(anchors), 5), np.float32)
    left, top, width, height = cv2.boundingRect(mask)
    part = mask[top : top + height + 1, left : left + width + 1] > 127
    regions = cv2.connectedComponentsWithStats(part.view(np.uint8))[2][1:]
    regions[:, :2] += (left, top)
    regions = regions[regions[:, cv2.CC_STAT_AREA] >= max(4, mask.size // 4096)]
    boxes = np.c_[regions[:, :2], regions[:, :2] + regions[:, 2:4]].astype(np.float32) / len(mask)
    if not len(boxes):
        return target
    overlap = iou(boxes, corners)
    matched = overlap.max(axis=0) >= MATCH_IOU
    owner = overlap.argmax(axis=0)
    for index, box in enumerate(boxes):
        # Anchors that enclose a small box tie on overlap; the nearest should win.
        distance = sum(np.abs(anchors[:, i] - (box[i] + box[i + 2]) / 2) for i in (0, 1))
        best = np.argpartition(0.1 * distance - overlap[index], MIN_MATCHES)[:MIN_MATCHES]
        matched[best], owner[best] = True, index
    target[matched, :4] = encode_boxes(boxes[owner[matched]], anchors[matched])
    target[matched, 4] = 1
    return target
