"""One labelled image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..runtime.arrays import Mask, Pixels
from ..runtime.errors import DataError
from ..runtime.images import read_image
from .masks import read_mask


@dataclass(frozen=True)
class Sample:
    """An image with its mask, or else with a declaration that it shows a polyp or none."""

    image: Path
    mask: Path | None = None
    declared_polyp: bool = False

    def read(self) -> tuple[Pixels, Mask | None]:
        """The pixels and the true mask, which is None for a polyp that nobody outlined."""
        pixels = read_image(self.image)
        height, width = pixels.shape[:2]
        if self.mask is None:
            return pixels, None if self.declared_polyp else np.zeros((height, width), bool)
        mask = read_mask(self.mask)
        if mask.shape != (height, width):
            raise DataError(
                f"{self.mask}: the mask is {mask.shape[1]}x{mask.shape[0]} "
                f"but {self.image.name} is {width}x{height}"
            )
        return pixels, mask


@dataclass(frozen=True)
class Dataset:
    name: str
    samples: list[Sample]
