"""Augmented batches. A batch depends only on the seed and its step, so a run resumes exactly."""

import numpy as np
from numpy.random import Generator

from ..recipes import Recipe
from ..runtime.anchors import decode_boxes, make_anchors
from ..runtime.arrays import Floats, Pixels
from . import augment, clutter
from .augment import Pair
from .frames import Frame
from .losses import losses_for
from .targets import box_target, mask_target, mask_target_size


class Batches:
    def __init__(self, frames: list[Frame], recipe: Recipe) -> None:
        self._polyps = [frame for frame in frames if frame.has_polyp]
        self._healthy = [frame for frame in frames if not frame.has_polyp]
        self._donors = [frame for frame in self._polyps if frame.outlined]
        self._recipe = recipe
        self.anchors = make_anchors(recipe.network.anchor_levels())
        self._corners = decode_boxes(np.zeros_like(self.anchors), self.anchors)
        self._healthy_count = recipe.training.polyp_free_per_batch
        self._polyp_count = recipe.training.batch_size - self._healthy_count
        one_pass = -(-len(self._polyps) // self._polyp_count)
        self.steps_per_epoch = recipe.training.steps_per_epoch or one_pass

    def make(self, step: int) -> tuple[Pixels, dict[str, Floats]]:
        """The images, and their mask and box targets."""
        rng = np.random.default_rng([self._recipe.training.seed, step])
        frames = self._take(self._polyps, self._polyp_count, step)
        frames += self._take(self._healthy, self._healthy_count, step)
        pairs = [self._compose(frame, rng) for frame in frames]
        pictures, masks = zip(*(self._vary(pair, rng) for pair in pairs), strict=True)
        network, targets = self._recipe.network, {}
        if "box" in losses_for(network):
            targets["box"] = np.stack([box_target(m, self.anchors, self._corners) for m in masks])
        if "mask" in losses_for(network):
            size = mask_target_size(network)
            targets["mask"] = np.stack([mask_target(mask, size) for mask in masks])
            targets["mask"][[not frame.outlined for frame in frames]] = 0  # no weight, so no loss
        return np.stack(pictures), targets

    def _take(self, pool: list[Frame], count: int, step: int) -> list[Frame]:
        """This step's share of an endless series of shuffles of the pool."""
        places = [divmod(at, len(pool)) for at in range(step * count, (step + 1) * count)]
        seed = self._recipe.training.seed
        shuffles = {
            epoch: np.random.default_rng([seed, epoch, len(pool)]).permutation(len(pool))
            for epoch in {epoch for epoch, _ in places}
        }
        return [pool[shuffles[epoch][index]] for epoch, index in places]

    def _compose(self, frame: Frame, rng: Generator) -> Pair:
        """Change what the frame shows: lose its polyp, or gain one."""
        settings, pair = self._recipe.augment, _pair(frame)
        if frame.has_polyp and rng.random() < settings.crop_away_polyp and frame.outlined:
            return augment.crop_away_polyp(*pair, rng)
        chance = settings.paste_into_polyp if frame.has_polyp else settings.paste_into_polyp_free
        for decoy in (True, False):
            if rng.random() < chance and self._donors:
                pair = augment.paste(pair, _pair(_any(self._donors, rng)), rng, decoy)
        return pair

    def _vary(self, pair: Pair, rng: Generator) -> Pair:
        settings = self._recipe.augment
        picture, mask = pair
        if rng.random() < settings.colour_exchange:
            pool = self._healthy if self._healthy and rng.random() < 0.5 else self._polyps
            picture = augment.exchange_colour(picture, _any(pool, rng).picture)
        for chance, add in (
            (settings.residue, clutter.add_residue),
            (settings.glare, clutter.add_glare),
            (settings.furniture, clutter.add_furniture),
        ):
            if rng.random() < chance:
                picture = add(picture, mask, rng)
        picture, mask = augment.move(picture, mask, self._recipe.network.input_size, settings, rng)
        for chance, change in (
            (settings.colour, augment.recolour),
            (settings.blur, augment.blur),
            (settings.gaussian_blur, augment.defocus),
            (settings.noise, augment.degrade),
        ):
            if rng.random() < chance:
                picture = change(picture, rng)
        return picture, mask


def _pair(frame: Frame) -> Pair:
    return frame.picture, np.asarray(frame.shape)


def _any(pool: list[Frame], rng: Generator) -> Frame:
    return pool[rng.integers(len(pool))]
