"""Samples as the network sees them: through the runtime's crop and resize, held in memory."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from ..datasets.digests import digest
from ..datasets.samples import Sample
from ..datasets.splits import fingerprint
from ..runtime.arrays import Array, Floats, Pixels
from ..runtime.field import choose_crop, find_field
from ..runtime.resize import resize

FINGERPRINT_SIZE = 320  # fixed, so that networks of any input size get one validation split


@dataclass(frozen=True)
class Frame:
    sample: Sample
    digest: str
    fingerprint: Floats
    picture: Pixels
    has_polyp: bool
    # 0 to 255, or None for a polyp that nobody located. A box is held as the ellipse inside it,
    # which turns with the picture as a polyp does, where the box's corners would make it grow.
    shape: Pixels | None
    outlined: bool  # whether `shape` is a true mask
    hints: Array | None = None  # a teacher's; see hints.py


def load_frame(sample: Sample, size: int) -> Frame:
    pixels, truth = sample.read()
    height, width = pixels.shape[:2]
    crop = choose_crop(find_field(pixels), height, width)
    full = None if truth.mask is None else Image.fromarray(truth.mask * np.uint8(255))
    if truth.boxes is not None:
        full = Image.new("L", (width, height))
        for left, top, right, bottom in truth.boxes.tolist():
            corners = (left, top, max(left, right - 1), max(top, bottom - 1))
            ImageDraw.Draw(full).ellipse(corners, fill=255)
    shape = None
    if full is not None:
        shape = np.asarray(full.crop(crop).resize((size, size), Image.Resampling.BILINEAR))
    look = fingerprint(resize(pixels, crop, FINGERPRINT_SIZE))
    picture, outlined = resize(pixels, crop, size), truth.mask is not None
    return Frame(sample, digest(pixels), look, picture, truth.has_polyp, shape, outlined)
