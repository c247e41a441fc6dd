"""One labelled image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..runtime.arrays import Floats, Mask, Pixels
from ..runtime.errors import DataError
from ..runtime.images import read_image
from .masks import read_mask

SLACK = 1.0  # pixels; labelling tools round, and some count from 1


@dataclass(frozen=True)
class Boxes:
    """One image's polyp boxes as an annotation file gives them."""

    file: str
    xyxy: list[list[float]]
    size: list[float] | None  # the width and height that the file claims
    relative: bool = False  # 0 to 1, not pixels

    def fit(self, image: Path, width: int, height: int) -> Floats:
        """The boxes in pixels, checked against the image."""
        if self.size and self.size != [width, height]:
            raise DataError(
                f"{self.file}: says {image.name} is {self.size[0]:g}x{self.size[1]:g}, "
                f"but it is {width}x{height}"
            )
        limits = np.array([width, height] * 2)
        given = np.array(self.xyxy).reshape(-1, 4) * (limits if self.relative else 1)
        boxes = np.clip(given, 0, limits)
        for wanted, box in zip(given, boxes, strict=True):
            if not (np.all(np.abs(wanted - box) <= SLACK) and np.all(box[2:] > box[:2])):
                corners = ", ".join(f"{value:g}" for value in wanted)
                raise DataError(
                    f"{self.file}: the box ({corners}) is empty or outside {image.name}, "
                    f"which is {width}x{height}"
                )
        return np.asarray(boxes, np.float32)


@dataclass(frozen=True)
class Truth:
    has_polyp: bool
    mask: Mask | None = None  # None for a polyp that nobody outlined
    boxes: Floats | None = None  # given in place of a mask


@dataclass(frozen=True)
class Sample:
    """An image with its mask, its boxes, or a declaration that it shows a polyp or none."""

    image: Path
    mask: Path | None = None
    boxes: Boxes | None = None
    declared_polyp: bool = False

    def read(self) -> tuple[Pixels, Truth]:
        pixels = read_image(self.image)
        height, width = pixels.shape[:2]
        if self.mask:
            mask = read_mask(self.mask)
            if mask.shape != (height, width):
                raise DataError(
                    f"{self.mask}: the mask is {mask.shape[1]}x{mask.shape[0]} "
                    f"but {self.image.name} is {width}x{height}"
                )
            return pixels, Truth(bool(mask.any()), mask)
        if self.boxes and len(boxes := self.boxes.fit(self.image, width, height)):
            return pixels, Truth(True, boxes=boxes)
        if self.declared_polyp:
            return pixels, Truth(True)
        return pixels, Truth(False, np.zeros((height, width), bool))


@dataclass(frozen=True)
class Dataset:
    name: str
    samples: list[Sample]
