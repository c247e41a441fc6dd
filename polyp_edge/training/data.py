"""From a user's folders to checked training and validation frames."""

import logging
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..datasets import splits
from ..datasets.layouts import declared_frames, find_datasets
from ..datasets.names import stem_key
from ..datasets.samples import Sample
from ..recipes import Recipe
from ..runtime.errors import DataError
from .frames import Frame, load_frame
from .run import absolute

log = logging.getLogger(__name__)
HEADROOM = 1.25  # training frames are kept larger than the input, for zooming in


@dataclass(frozen=True)
class Sources:
    data: list[Path]
    polyp_free: list[Path]
    polyp: list[Path]  # no masks, so they only validate
    val: list[Path]
    groups: Path | None


def load_data(sources: Sources, recipe: Recipe) -> tuple[list[Frame], list[Frame]]:
    """Training and validation frames. Every file is read here, before any training."""
    sets = [found for root in sources.data for found in find_datasets(root)]
    sets += [declared_frames(folder, polyp=False) for folder in sources.polyp_free]
    given = [found for root in sources.val for found in find_datasets(root)]
    given += [declared_frames(folder, polyp=True) for folder in sources.polyp]
    table = splits.read_groups(sources.groups) if sources.groups else {}
    samples = [sample for found in sets for sample in found.samples]
    if sources.groups:
        listed = sum(stem_key(sample.image.stem) in table for sample in samples)
        if not listed:
            raise DataError(f"{sources.groups}: names none of the training images")
        log.info("%s: gives the sequence of %d of %d images", sources.groups, listed, len(samples))

    size = recipe.network.input_size
    frames = _load(samples, round(size * HEADROOM))
    validation = _load([sample for found in given for sample in found.samples], size)

    groups = splits.group_frames(
        [splits.sequence_of(sample.image, table) for sample in samples],
        np.stack([splits.fingerprint(frame.picture) for frame in frames]),
    )
    origins = [index for index, found in enumerate(sets) for _ in found.samples]
    strata = [(origin, frame.has_polyp) for origin, frame in zip(origins, frames, strict=True)]
    held = splits.hold_out(
        groups, strata, recipe.training.validation_fraction, recipe.training.seed
    )
    covered = {frame.has_polyp for frame in validation if frame.shape is not None}
    held &= np.array([frame.has_polyp not in covered for frame in frames])
    validation += _load([samples[index] for index in np.flatnonzero(held)], size)
    training = _without_leaks([frames[index] for index in np.flatnonzero(~held)], validation)
    _check_classes(training, recipe, sources)
    if not any(frame.has_polyp and frame.shape is not None for frame in validation):
        raise DataError(
            f"{(sources.val or sources.data)[0]}: no polyp image can validate, since they are too "
            "few or all one sequence; add images of other polyps, or give --val DIR"
        )
    for name, part in (("training", training), ("validation", validation)):
        kinds = Counter(map(_kind, part))
        log.info("%s: %s", name, ", ".join(f"{n} {kind}" for kind, n in sorted(kinds.items())))
    return training, validation


def _load(samples: list[Sample], size: int) -> list[Frame]:
    progress = tqdm(samples, "reading", unit="image", leave=False, disable=None)
    return [load_frame(absolute(sample), size) for sample in progress]


def _without_leaks(training: list[Frame], validation: list[Frame]) -> list[Frame]:
    validating = {frame.digest: frame.sample.image for frame in validation}
    for frame in training:
        if twin := validating.get(frame.digest):
            log.warning(
                "%s: is in both the training and the validation set (as %s); not trained on",
                frame.sample.image,
                twin,
            )
    return [frame for frame in training if frame.digest not in validating]


def _kind(frame: Frame) -> str:
    if not frame.has_polyp:
        return "polyp-free"
    if frame.shape is None:
        return "with an unlabelled polyp"
    return "with masks" if frame.outlined else "with boxes only"


def _check_classes(frames: list[Frame], recipe: Recipe, sources: Sources) -> None:
    polyps = sum(frame.has_polyp for frame in frames)
    if not polyps:
        raise DataError(f"{sources.data[0]}: no training image has a polyp to learn from")
    if recipe.training.polyp_free_per_batch and polyps == len(frames):
        raise DataError(
            f"{recipe.name} expects polyp-free frames and was given none; a model trained without "
            "them flags nearly every frame. Add --polyp-free DIR, or accept that with "
            "--no-polyp-free"
        )
