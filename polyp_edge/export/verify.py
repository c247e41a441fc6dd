"""How closely an exported file follows the float model."""

from dataclasses import dataclass

import numpy as np

from ..runtime.anchors import decode_boxes
from ..runtime.arrays import Floats
from ..runtime.boxes import iou
from ..runtime.decode import sigmoid
from ..runtime.engines import Outputs

MIN_MASK, MIN_BOX, MAX_SCORE_ERROR = 0.85, 0.8, 0.1


@dataclass(frozen=True)
class Agreement:
    mask: float  # soft Dice between the probability maps, pooled over the pictures
    box: float  # mean IoU of the two boxes at the float model's best anchor
    score_error: float  # mean difference of the best scores

    @property
    def sound(self) -> bool:
        return self.mask >= MIN_MASK and self.box >= MIN_BOX and self.score_error <= MAX_SCORE_ERROR

    def __str__(self) -> str:
        return f"mask {self.mask:.3f}, box IoU {self.box:.3f}, score error {self.score_error:.3f}"


def compare(expected: list[Outputs], actual: list[Outputs], anchors: Floats) -> Agreement:
    shared, total, overlaps, errors = 0.0, 0.0, [], []
    for pair in zip(expected, actual, strict=True):
        if "mask" in pair[0]:
            first, second = (sigmoid(outputs["mask"]) for outputs in pair)
            shared += 2 * float(np.minimum(first, second).mean())
            total += float((first + second).mean())
        best = [pair[0]["scores"].argmax()]
        overlaps.append(iou(*(decode_boxes(o["boxes"][best], anchors[best]) for o in pair)))
        errors.append(np.ptp([sigmoid(outputs["scores"].max()) for outputs in pair]))
    floor = 0.01  # of one picture's area, so that two all but empty masks agree
    mask = (shared + floor) / (total + floor)
    return Agreement(mask, float(np.mean(overlaps)), float(np.mean(errors)))
