"""The frames, outputs and boxes on which Kotlin is compared with Python."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from polyp_edge.runtime.arrays import Array, Pixels
from polyp_edge.synthetic import draw_frame

Crop = tuple[int, int, int, int] | None
REAL_SETS = {
    "frames/polyp-free-test": 8,
    "frames/polyp-test": 10,
    "test/Kvasir/images": 10,
    "test/CVC-ClinicDB/images": 6,
    "test/CVC-ColonDB/images": 6,
}
SEQUENCE = range(1, 39)  # CVC-ColonDB's first
DROPOUTS = {12: 2, 26: 12}  # black frames after a frame: a gap that tracks outlive, and one not


def real_frames(data: Path) -> Iterator[tuple[str, Pixels]]:
    for folder, count in REAL_SETS.items():
        files = sorted((data / folder).iterdir())
        for index in range(count):
            file = files[index * len(files) // count]
            yield f"{folder}/{file.name}", _read(file)


def real_sequence(data: Path) -> list[Pixels]:
    frames = []
    for number in SEQUENCE:
        pixels = _read(data / f"test/CVC-ColonDB/images/{number}.jpg")
        frames += [pixels, *[np.zeros_like(pixels)] * DROPOUTS.get(number, 0)]
    return frames


def drawn_frames(rng: np.random.Generator) -> Iterator[tuple[str, Pixels, Crop]]:
    scope, field = draw_frame(640, 360)[0], (226, 0, 640, 360)
    page = np.full((400, 700, 3), 255, np.uint8)
    page[20:380, 200:600] = scope[:, 240:]
    bars = np.repeat(rng.integers(0, 256, (1, 8, 3), np.uint8), 40, axis=1).repeat(240, axis=0)
    yield "1080p", draw_frame(1920, 1080, seed=1)[0], None
    yield "a given crop", scope, (301, 17, 590, 333)
    yield "video black", np.maximum(scope, 16), None
    yield "greyscale", scope[..., 1:2].repeat(3, axis=2), None
    yield "on a white page", page, None
    yield "black", np.zeros_like(scope), None
    yield "red-out", np.full_like(scope, (200, 40, 30)), None
    yield "colour bars", bars, None
    for width, height in ((1, 1), (2, 300), (2000, 9), (5, 5)):
        yield f"{width}x{height}", texture(width, height, rng), None
    for level in (8, 30, 42, 48, 60, 200):  # across the limit for static
        noisy = scope + rng.normal(0, level, scope.shape)
        yield f"noise {level}", noisy.clip(0, 255).astype(np.uint8), field
    for gain in (0.02, 0.05, 0.08, 0.12, 0.2):  # across the limit for detail
        yield f"contrast {gain}", (scope * gain + (150, 60, 50)).astype(np.uint8), None
    for divisor, glow in product((6, 10, 14, 18, 24, 30, 40), (0, 30, 60)):  # and in the dark
        yield f"dimmed {divisor} times, on {glow}", scope // divisor + glow, field
    yield "dim, with no crop given", scope // 6, None
    for index in range(24):
        width, height = rng.integers(40, 500, 2).tolist()
        frame = np.full((height, width, 3), rng.choice([0, 16]), np.uint8)
        for left, top, right, bottom in random_crops(width, height, rng, rng.integers(1, 4), 4):
            frame[top:bottom, left:right] = texture(right - left, bottom - top, rng)
        yield f"insets {index}", frame, None


def texture(width: int, height: int, rng: np.random.Generator) -> Pixels:
    coarse = rng.integers((120, 20, 0), (256, 256, 160), (10, 10, 3)).astype(np.uint8)
    return np.array(Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC))


def random_crops(
    width: int, height: int, rng: np.random.Generator, count: int = 24, least: int = 24
) -> Iterator[tuple[int, int, int, int]]:
    for _ in range(count):
        left, top = rng.integers(0, (width - least, height - least)).tolist()
        right, bottom = rng.integers((left + least, top + least), (width + 1, height + 1)).tolist()
        yield left, top, right, bottom


def random_outputs(like: dict[str, Array], rng: np.random.Generator) -> dict[str, Array]:
    """On coarse scales, so that scores tie and mask logits cancel as INT8 ones do."""
    outputs = {
        "scores": np.round(rng.normal(-4, 2, like["scores"].shape) * 4) / 4,
        "boxes": rng.normal(0, 3, like["boxes"].shape),
        "mask": np.round(rng.normal(rng.choice([-7, -2, 0]), 2, like["mask"].shape)) * 0.3,
    }
    return {name: values.astype("<f4") for name, values in outputs.items()}


def random_scene(rng: np.random.Generator) -> Iterator[tuple[float, Array, Array]]:
    """Boxes that wander, cross and flicker, at an uneven frame rate."""
    centres, now, seen = rng.uniform(0, 200, (4, 2)), 0.0, rng.uniform(0.2, 0.9)
    for _ in range(60):
        centres += rng.normal(0, 9, centres.shape)
        now += float(rng.choice([0, 0.04, 0.04, 0.04, 0.1, 0.5]))
        shown = rng.permutation(centres[rng.random(len(centres)) < seen])
        half = rng.uniform(20, 40, shown.shape)
        boxes = np.hstack([shown - half, shown + half]).astype(np.float32)
        yield now, boxes, -np.sort(-rng.random(len(boxes), np.float32))


def _read(file: Path) -> Pixels:
    with Image.open(file) as image:
        return np.array(image.convert("RGB"))
