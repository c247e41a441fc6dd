"""Samples as the network sees them: through the runtime's crop and resize, held in memory."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..datasets.samples import Sample
from ..runtime.arrays import Pixels
from ..runtime.field import choose_crop, find_field
from ..runtime.resize import resize


@dataclass(frozen=True)
class Frame:
    sample: Sample
    picture: Pixels
    mask: Pixels | None  # 0 to 255; None for a polyp that nobody outlined
    has_polyp: bool


def load_frame(sample: Sample, size: int) -> Frame:
    pixels, truth = sample.read()
    crop = choose_crop(find_field(pixels), *pixels.shape[:2])
    picture = resize(pixels, crop, size)
    if truth is None:
        return Frame(sample, picture, None, True)
    full = Image.fromarray(truth[crop.slices] * np.uint8(255))
    mask = np.asarray(full.resize((size, size), Image.Resampling.BILINEAR))
    return Frame(sample, picture, mask, bool(truth.any()))
