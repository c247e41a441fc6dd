"""Random changes to one picture and its mask. Masks here are uint8, 0 to 255."""

import cv2
import numpy as np
from numpy.random import Generator

from ..recipes import Augment
from ..runtime.arrays import Array, Pixels

Pair = tuple[Array, Array]


def move(picture: Pixels, mask: Pixels, size: int, settings: Augment, rng: Generator) -> Pair:
    """Flip, turn, zoom and shift to `size`, keeping at least half of any polyp in view."""
    source = len(picture)
    for _ in range(4):
        zoom = _log_uniform(rng, settings.zoom_out, settings.zoom_in)
        angle, mirror = 0.0, 1
        if settings.flip:
            angle, mirror = int(rng.integers(4)) * np.pi / 2, rng.choice([-1, 1])
        if rng.random() < settings.rotate:
            angle += np.radians(rng.uniform(-1, 1) * settings.max_angle)
        stretch, slack = (_log_uniform(rng, 0.88, 1.14), 0.05) if settings.jitter else (1, 0)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn * [stretch * mirror, 1 / stretch] * zoom * size / source
        shift = rng.uniform(-1, 1, 2) * size * (abs(zoom - 1) / 2 + slack)
        matrix = np.c_[linear, (size - 1) / 2 + shift - linear.sum(axis=1) * (source - 1) / 2]
        moved = cv2.warpAffine(mask, matrix, (size, size))
        if cv2.countNonZero(moved) >= cv2.countNonZero(mask) * (zoom * size / source) ** 2 / 2:
            break
    black = (int(rng.choice([0, 0, 12, 16])),) * 3
    return cv2.warpAffine(picture, matrix, (size, size), borderValue=black), moved


def crop_away_polyp(picture: Pixels, mask: Pixels, rng: Generator) -> Pair:
    """A part with no polyp if there is one, so that a scope's look does not give the answer."""
    size = len(picture)
    for _ in range(12):
        side = int(size * rng.uniform(0.45, 0.7))
        top, left = rng.integers(size - side + 1, size=2)
        window = np.s_[top : top + side, left : left + side]
        if not mask[window].any():
            return cv2.resize(picture[window], (size, size)), np.zeros_like(mask)
    return picture, mask


def paste(target: Pair, donor: Pair, rng: Generator, decoy: bool = False) -> Pair:
    """Blend the donor's polyp, shrunk and lit to match, into a lit place in the target.

    A decoy has the polyp's outline around the donor's other tissue and no label, so that the
    seam alone does not mean polyp.
    """
    picture, mask = target
    size = len(picture)
    left, top, width, height = cv2.boundingRect(donor[1])
    extent = max(width, height)
    if extent == 0:
        return target
    scale = min(1.1, _log_uniform(rng, 0.08, 0.4) * size / extent)
    centre = rng.uniform(0.2, 0.8, 2) * size
    matrix = np.c_[
        np.eye(2) * scale, centre - scale * np.array([left + width / 2, top + height / 2])
    ]
    shape = cv2.warpAffine(donor[1], matrix, (size, size))
    source = cv2.blur(donor[0], (2, 2)) if scale < 0.5 else donor[0]
    if decoy:
        source = cv2.flip(source, -1)
        if cv2.bitwise_and(donor[1], cv2.flip(donor[1], -1)).any():
            return target
    patch = cv2.warpAffine(source, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)
    margin = max(3, int(extent * scale * 0.12)) | 1
    around = cv2.dilate(shape, np.ones((margin, margin), np.uint8))
    ring = cv2.subtract(around, shape)
    there, here = np.array(cv2.mean(picture, ring)[:3]), np.array(cv2.mean(patch, ring)[:3])
    if there.max() < 60 or here.max() < 40 or cv2.bitwise_and(around, mask).any():
        return target
    patch = _curves(patch, gain=np.clip((there + 8) / (here + 8), 0.5, 1.6))
    alpha = cv2.blur(around, (margin, margin)).astype(np.float32) / 255
    return cv2.blendLinear(patch, picture, alpha, 1 - alpha), mask if decoy else mask | shape


def exchange_colour(picture: Pixels, other: Pixels) -> Array:
    """Give the picture the other's balance of red, green and blue."""
    own, wanted = (np.array(cv2.mean(image)[:3]) + 1 for image in (picture, other))
    gain = (wanted / wanted.mean()) / (own / own.mean())
    return _curves(picture, gain=gain / max(1, gain[0]))


def recolour(picture: Pixels, rng: Generator) -> Array:
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    saturation = rng.uniform(0.55, 1.3)
    return _curves(
        cv2.addWeighted(picture, saturation, grey, 1 - saturation, 0),
        gain=_log_uniform(rng, 0.7, 1.25) * rng.uniform(0.88, 1.12, 3),
        gamma=_log_uniform(rng, 0.72, 1.4) * rng.uniform(0.92, 1.08, 3),
    )


def blur(picture: Pixels, rng: Generator) -> Array:
    """Defocus, motion, or its opposite: a video processor's edge enhancement."""
    kind = rng.random()
    if kind < 0.3:
        length = int(rng.choice([3, 5, 7]))
        streak = np.zeros((length, length), np.float32)
        start = int(rng.integers(length))
        cv2.line(streak, (0, start), (length - 1, length - 1 - start), (1.0,))
        return cv2.filter2D(
            picture, -1, (streak if rng.random() < 0.5 else streak.T) / streak.sum()
        )
    soft = defocus(picture, rng)
    return soft if kind < 0.75 else cv2.addWeighted(picture, 1.8, soft, -0.8, 0)


def defocus(picture: Pixels, rng: Generator) -> Array:
    return cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.6))


def degrade(picture: Pixels, rng: Generator) -> Array:
    if rng.random() < 0.5:
        first, second = np.frombuffer(rng.bytes(2 * picture.size), np.uint8).reshape(2, -1)
        noise = cv2.subtract(first, second, dtype=cv2.CV_16S).reshape(picture.shape)
        gain = rng.uniform(1, 7) / 104  # to that standard deviation
        return cv2.addWeighted(picture, 1, noise, gain, 0, dtype=cv2.CV_8U)
    _, data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def _curves(picture: Array, gain: Array, gamma: Array | float = 1.0) -> Array:
    levels = np.linspace(0, 1, 256)[:, None] ** gamma * gain
    return cv2.LUT(picture, np.clip(levels * 255 + 0.5, 0, 255).astype(np.uint8)[None])


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
