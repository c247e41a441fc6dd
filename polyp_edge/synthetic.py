"""A drawn colonoscopy frame, for when there is no data: the demo, benchmarks and range checks."""

import numpy as np
from PIL import Image, ImageDraw

from .runtime.arrays import Array, Mask, Pixels
from .runtime.drawing import label_font

_SIDE = 540


def draw_frame(width: int = 960, height: int = 540, seed: int = 0) -> tuple[Pixels, Mask]:
    """A lit bowel wall with one polyp, beside a panel that says it is synthetic; and its mask."""
    view, polyp = _draw_view(np.random.default_rng(seed))
    size = (min(width, round(height * 1.15)), height)
    corner = (width - size[0], 0)
    frame, mask = Image.new("RGB", (width, height)), Image.new("1", (width, height))
    font = label_font(max(8, height // 22))
    ImageDraw.Draw(frame).text((height // 27,) * 2, "SYNTHETIC\nno patient", "white", font)
    frame.paste(Image.fromarray(view).resize(size, Image.Resampling.BILINEAR), corner)
    mask.paste(Image.fromarray(polyp).resize(size), corner)
    return np.array(frame), np.array(mask.convert("L")) > 0


def _draw_view(rng: np.random.Generator) -> tuple[Pixels, Mask]:
    y, x = np.mgrid[-1 : 1 : _SIDE * 1j, -1 : 1 : _SIDE * 1j].astype(np.float32)

    def noise(cells: int) -> Array:
        coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
        return np.asarray(coarse.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))

    side = rng.choice([-1, 1])
    distance = np.hypot(x + 0.35 * side, y + 0.3) + 0.025 * noise(6)
    folds = (np.log(distance + 0.25) * 2.6) % 1
    light = (0.1 + 0.85 * np.tanh(distance * 1.3) ** 2) * (1 - 0.22 * folds**3)
    vessels = np.exp(-((noise(14) + 0.3 * noise(40)) ** 2) * 150) * np.clip(noise(5), 0, 1)
    wall = np.array([228, 142, 112]) * (1 - vessels[..., None] * [0.06, 0.22, 0.2])

    centre, radius = rng.uniform(0.2, 0.35, 2) * [side, 1], rng.uniform(0.26, 0.32)
    u, v = (x - centre[0]) / radius, (y - centre[1]) / (radius * 0.92)
    reach = np.hypot(u, v) + 0.03 * noise(9)
    dome = np.sqrt(np.clip(1 - reach**2, 0, 1))
    shadow = np.clip((1.22 - np.hypot(u + 0.1 * side, v + 0.1)) * 4, 0, 1)
    wall *= (light * (1 - 0.5 * shadow))[..., None]
    shade = 0.62 + 0.36 * dome + 0.08 * (u * side + v)
    pits = 1 + (0.035 * noise(130) + 0.025 * noise(30))[..., None] * [0.4, 1.3, 1.3]
    growth = np.array([240, 132, 112]) * shade[..., None] * pits
    cover = np.clip((1 - reach) * 40, 0, 1)[..., None]
    view = wall * (1 - cover) + growth * cover

    wet = 2.6 * np.exp(-((u - 0.15 * side) ** 2 + (v - 0.1) ** 2) * 9) + 0.7 * light
    glints = np.clip((noise(90) + wet - 3.5) * 3, 0, 1)[..., None]
    view += (255 - view) * glints + 1.5 * noise(_SIDE // 2)[..., None]
    view[np.abs(x) + np.abs(y) > 1.6] = 0
    return np.clip(view, 0, 255).astype(np.uint8), reach < 1
