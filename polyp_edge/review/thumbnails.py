"""Small JPEGs of findings' best frames, as base64."""

import base64
import io
import math

import numpy as np
from PIL import Image

from ..runtime.arrays import Pixels, Rect
from ..runtime.decode import scale_mask
from ..runtime.drawing import MASK_COLOUR, field_only, outline
from ..runtime.resize import resize
from ..runtime.result import Result

SIDE = 320
MIN_SIDE = 64


def make_thumbnail(pixels: Pixels, result: Result, full_frame: bool) -> tuple[str, Rect]:
    """The picture, square and with the mask's outline, and the part of the frame that it shows.

    It is drawn after shrinking, since a full-size overlay costs several frames' inference.
    """
    height, width = result.shape
    shown = Rect(0, 0, width, height) if full_frame else result.crop
    picture = resize(pixels, shown, SIDE)
    if not (full_frame or result.given_crop):
        picture = field_only(picture)
    if result.logits is not None:
        left, top, right, bottom = np.subtract(result.crop, shown[:2] * 2) * SIDE
        place = Rect(
            left // shown.width,
            top // shown.height,
            -(-right // shown.width),
            -(-bottom // shown.height),
        )
        picture[outline(scale_mask(result.logits, place, (SIDE, SIDE)), 1)] = MASK_COLOUR
    return _encode(Image.fromarray(picture)), shown


def shrink(thumbnail: str, limit: int) -> str:
    """The thumbnail in about `limit` characters or fewer, as long as it stays recognisable."""
    if len(thumbnail) <= limit:
        return thumbnail
    picture = Image.open(io.BytesIO(base64.b64decode(thumbnail)))
    side = picture.width
    while len(thumbnail) > limit and side > MIN_SIDE:
        side = max(MIN_SIDE, int(side * 0.92 * math.sqrt(limit / len(thumbnail))))
        thumbnail = _encode(picture.resize((side, side), Image.Resampling.BILINEAR))
    return thumbnail


def _encode(picture: Image.Image) -> str:
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=75)
    return base64.b64encode(data.getvalue()).decode()
