"""A contact sheet of the worst cases."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..runtime import drawing
from .predictors import Predictor
from .report import ScoredSet
from .scoring import Scored

COLUMNS = 6
TILE = 256
CAPTION = 36


def worst_cases(sets: Sequence[ScoredSet], threshold: float, full_frame: bool) -> Image.Image:
    """Two rows for each set. The label's outline is white, and the prediction's green."""
    sheet = Image.new("RGB", (COLUMNS * TILE, 2 * len(sets) * (TILE + CAPTION)))
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for number, scored in enumerate(sets):
        for place, image in enumerate(sorted(scored.images, key=_merit)[: 2 * COLUMNS]):
            row, column = divmod(place, COLUMNS)
            left, top = column * TILE, (2 * number + row) * (TILE + CAPTION)
            sheet.paste(_tile(image, scored.predictor, threshold, full_frame), (left, top))
            label = "polyp" if image.has_polyp else "polyp-free"
            if image.overlap:
                label = f"Dice {image.overlap['dice']:.2f}"
            name = f"{scored.name}/{image.sample.image.name}"[:36]
            caption = f"{name}\n{label}, best score {image.top_score:.2f}"
            draw.text((left + 3, top + TILE), caption, "white", font)
    return sheet


def _merit(image: Scored) -> float:
    return image.overlap.get("dice", image.top_score if image.has_polyp else 1 - image.top_score)


def _tile(image: Scored, predictor: Predictor, threshold: float, full_frame: bool) -> Image.Image:
    pixels, truth = image.sample.read()
    found = predictor(image.sample.image, pixels)
    canvas = np.array(pixels) if full_frame else drawing.field_only(pixels)
    if truth.mask is not None:
        canvas[drawing.outline(truth.mask, drawing.line_width(pixels) + 1)] = 255
    kept, probabilities = found.scores >= threshold, found.probabilities()
    mask = None if probabilities is None else probabilities > 0.5
    labels = [f"{score:.2f}" for score in found.scores[kept]]
    picture = drawing.draw_findings(canvas, mask, found.boxes[kept], labels)
    for box in [] if truth.boxes is None else truth.boxes.tolist():
        ImageDraw.Draw(picture).rectangle(box, outline="white", width=drawing.line_width(pixels))
    return ImageOps.pad(picture.crop(picture.getbbox()), (TILE - 2, TILE - 2))
