"""Augmented batches. A batch depends only on the seed and its step, so a run resumes exactly."""

import numpy as np
from numpy.random import Generator

from ..recipes import Recipe
from ..runtime.anchors import make_anchors
from ..runtime.arrays import Floats
from . import augment
from .augment import Pair
from .frames import Frame
from .targets import box_target, mask_target


class Batches:
    def __init__(self, frames: list[Frame], recipe: Recipe) -> None:
        outlined = [(f.picture, f.mask, f.has_polyp) for f in frames if f.mask is not None]
        self._polyps = [(picture, mask) for picture, mask, polyp in outlined if polyp]
        self._healthy = [(picture, mask) for picture, mask, polyp in outlined if not polyp]
        self._recipe = recipe
        self._anchors = make_anchors(recipe.network.anchor_levels())
        self._healthy_count = recipe.training.polyp_free_per_batch
        self._polyp_count = recipe.training.batch_size - self._healthy_count
        self.steps_per_epoch = -(-len(self._polyps) // self._polyp_count)

    def make(self, step: int) -> tuple[Floats, list[Floats]]:
        """The images, and their mask and box targets."""
        rng = np.random.default_rng([self._recipe.training.seed, step])
        pairs = [self._polyp(p, rng) for p in self._take(self._polyps, self._polyp_count, step)]
        healthy = self._take(self._healthy, self._healthy_count, step)
        pairs += [self._polyp_free(pair, rng) for pair in healthy]
        pictures, masks = zip(*(self._vary(pair, rng) for pair in pairs), strict=True)
        return np.stack(pictures).astype(np.float32), [
            np.stack([mask_target(mask) for mask in masks]),
            np.stack([box_target(mask, self._anchors) for mask in masks]),
        ]

    def _take(self, pool: list[Pair], count: int, step: int) -> list[Pair]:
        """This step's share of an endless series of shuffles of the pool."""
        places = [divmod(at, len(pool)) for at in range(step * count, (step + 1) * count)]
        seed = self._recipe.training.seed
        shuffles = {
            epoch: np.random.default_rng([seed, epoch, len(pool)]).permutation(len(pool))
            for epoch in {epoch for epoch, _ in places}
        }
        return [pool[shuffles[epoch][index]] for epoch, index in places]

    def _polyp(self, pair: Pair, rng: Generator) -> Pair:
        if rng.random() < self._recipe.augment.crop_away_polyp:
            return augment.crop_away_polyp(*pair, rng)
        return self._paste(pair, self._recipe.augment.paste_into_polyp, rng)

    def _polyp_free(self, pair: Pair, rng: Generator) -> Pair:
        return self._paste(pair, self._recipe.augment.paste_into_polyp_free, rng)

    def _paste(self, pair: Pair, chance: float, rng: Generator) -> Pair:
        for decoy in (True, False):
            if rng.random() < chance:
                pair = augment.paste(pair, _any(self._polyps, rng), rng, decoy)
        return pair

    def _vary(self, pair: Pair, rng: Generator) -> Pair:
        settings = self._recipe.augment
        picture, mask = pair
        if rng.random() < settings.colour_exchange:
            pool = self._healthy if self._healthy and rng.random() < 0.5 else self._polyps
            picture = augment.exchange_colour(picture, _any(pool, rng)[0])
        if rng.random() < settings.furniture:
            picture = augment.add_furniture(picture, mask, rng)
        picture, mask = augment.move(picture, mask, self._recipe.network.input_size, settings, rng)
        for chance, change in (
            (settings.colour, augment.recolour),
            (settings.blur, augment.blur),
            (settings.noise, augment.degrade),
        ):
            if rng.random() < chance:
                picture = change(picture, rng)
        return picture, mask


def _any(pool: list[Pair], rng: Generator) -> Pair:
    return pool[rng.integers(len(pool))]
