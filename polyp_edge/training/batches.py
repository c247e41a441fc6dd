"""Augmented batches. A batch depends only on the seed and its step, so a run resumes exactly."""

import itertools
from collections import abc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.random import Generator

from ..recipes import Recipe
from ..runtime.anchors import decode_boxes, make_anchors
from ..runtime.arrays import Floats, Pixels
from ..runtime.engines import default_threads
from . import augment, clutter, compose, geometry
from .frames import Frame
from .hints import Hints
from .losses import losses_for
from .scene import Scene
from .targets import box_target, mask_target, mask_target_size

Batch = tuple[Pixels, dict[str, Floats]]


class Batches:
    def __init__(self, frames: list[Frame], recipe: Recipe) -> None:
        self._polyps = [frame for frame in frames if frame.has_polyp]
        self._healthy = [frame for frame in frames if not frame.has_polyp]
        self._donors = [frame for frame in self._polyps if frame.outlined]
        self._recipe = recipe
        self.hints = Hints(frames)
        self.anchors = make_anchors(recipe.network.anchor_levels())
        self._corners = decode_boxes(np.zeros_like(self.anchors), self.anchors)
        self._healthy_count = recipe.training.polyp_free_per_batch
        self._polyp_count = recipe.training.batch_size - self._healthy_count
        one_pass = -(-len(self._polyps) // self._polyp_count)
        self.steps_per_epoch = recipe.training.steps_per_epoch or one_pass

    def starting_at(self, first: int) -> abc.Generator[Batch, None, None]:
        """Made a step ahead, except on two cores, where that stalls the network's own threads."""
        if default_threads() <= 2:
            yield from map(self.make, itertools.count(first))
        with ThreadPoolExecutor(1) as loader:
            coming = loader.submit(self.make, first)
            for step in itertools.count(first + 1):
                batch, coming = coming.result(), loader.submit(self.make, step)
                yield batch

    def make(self, step: int) -> Batch:
        """The images, and their targets by the name of the loss."""
        rng = np.random.default_rng([self._recipe.training.seed, step])
        frames = self._take(self._polyps, self._polyp_count, step)
        frames += self._take(self._healthy, self._healthy_count, step)
        scenes = [self._compose(frame, rng) for frame in frames]
        pictures, masks, rows = zip(*(self._vary(scene, rng) for scene in scenes), strict=True)
        network, targets = self._recipe.network, {}
        if "box" in losses_for(network):
            targets["box"] = np.stack([box_target(m, self.anchors, self._corners) for m in masks])
        if "mask" in losses_for(network):
            size = mask_target_size(network)
            targets["mask"] = np.stack([mask_target(mask, size) for mask in masks])
            targets["mask"][[not frame.outlined for frame in frames]] = 0  # no weight, so no loss
        if self.hints:
            targets["hint"] = np.stack([self.hints.target(own) for own in rows])
        if self._recipe.training.peak_weight:
            targets["peak"] = np.zeros((len(frames), 1), np.float32)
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

    def _compose(self, frame: Frame, rng: Generator) -> Scene:
        """Change what the frame shows: lose its polyp, see it from further off, or gain one."""
        settings, scene = self._recipe.augment, self._scene(frame)
        if frame.has_polyp and rng.random() < settings.crop_away_polyp and frame.outlined:
            return compose.crop_away_polyp(scene, rng)
        if rng.random() < settings.inset:
            pools = (self._donors if rng.random() < 0.4 else [], self._healthy, self._donors)
            for pool in filter(None, pools):
                if made := compose.inset(self._scene(_any(pool, rng)), scene, rng):
                    return made
        chance = settings.paste_into_polyp if frame.has_polyp else settings.paste_into_polyp_free
        for decoy in (True, False):
            if rng.random() < chance and self._donors:
                scene = compose.paste(scene, self._scene(_any(self._donors, rng)), rng, decoy)
        return scene

    def _vary(self, scene: Scene, rng: Generator) -> Scene:
        settings, picture = self._recipe.augment, scene.picture
        if rng.random() < settings.colour_exchange:
            pool = self._healthy if self._healthy and rng.random() < 0.5 else self._polyps
            picture = augment.exchange_colour(picture, _any(pool, rng).picture)
        for chance, add in (
            (settings.residue, clutter.add_residue),
            (settings.lump, clutter.add_lump),
            (settings.dye, clutter.add_dye),
            (settings.glare, clutter.add_glare),
            (settings.furniture, clutter.add_furniture),
        ):
            if rng.random() < chance:
                picture = add(picture, scene.mask, rng)
        size = self._recipe.network.input_size
        picture, mask, rows = geometry.move(scene._replace(picture=picture), size, settings, rng)
        for chance, change in (
            (settings.shade, augment.shade),
            (settings.colour, augment.recolour),
            (settings.blur, augment.blur),
            (settings.gaussian_blur, augment.defocus),
            (settings.noise, augment.degrade),
        ):
            if rng.random() < chance:
                picture = change(picture, rng)
        return Scene(picture, mask, rows)

    def _scene(self, frame: Frame) -> Scene:
        return Scene(frame.picture, np.asarray(frame.shape), self.hints.rows(frame))


def _any(pool: list[Frame], rng: Generator) -> Frame:
    return pool[rng.integers(len(pool))]
