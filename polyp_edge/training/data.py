"""From a user's folders to checked training and validation frames."""

import logging
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..datasets import splits
from ..datasets.layouts import declared_frames, find_datasets
from ..datasets.names import stem_key
from ..datasets.samples import Sample
from ..networks.weights import load_weights
from ..recipes import PolypEdge, Recipe
from ..runtime.arrays import Array, Mask
from ..runtime.errors import DataError, SettingError
from .frames import Frame, load_frame
from .run import absolute
from .teacher import Teacher

log = logging.getLogger(__name__)
HEADROOM = 1.25  # training frames are kept larger than the input, for zooming in
UNTAUGHT = 0.3  # the share of the unlabelled frames that still validates when there is a teacher


@dataclass(frozen=True)
class Sources:
    data: list[Path]
    polyp_free: list[Path]
    polyp: list[Path]  # no masks, so they only validate, unless a teacher labels them
    val: list[Path]
    groups: Path | None
    teacher: str | None = None  # a bundled model's name, or a weights file
    fold: tuple[int, int] | None = None  # which one validates, from 0, and of how many


def load_data(sources: Sources, recipe: Recipe) -> tuple[list[Frame], list[Frame]]:
    """Training and validation frames. Every file is read here, before any training."""
    sets = [found for root in sources.data for found in find_datasets(root)]
    sets += [declared_frames(folder, polyp=False) for folder in sources.polyp_free]
    given = [s for root in sources.val for found in find_datasets(root) for s in found.samples]
    unlabelled = [s for path in sources.polyp for s in declared_frames(path, polyp=True).samples]
    table = splits.read_groups(sources.groups) if sources.groups else {}
    samples = [sample for found in sets for sample in found.samples]
    if sources.groups:
        listed = sum(stem_key(sample.image.stem) in table for sample in samples + unlabelled)
        if not listed:
            raise DataError(f"{sources.groups}: names none of the training images")
        log.info("%s: gives the sequence of %d images", sources.groups, listed)

    teacher = Teacher(load_weights(sources.teacher)) if sources.teacher else None
    wants_hints = recipe.training.hint_weight and isinstance(recipe.network, PolypEdge)
    hinted = teacher and teacher.gives_hints and wants_hints
    if teacher and not (hinted or unlabelled):
        raise SettingError(
            f"{teacher.name} gives {recipe.name} no hints, so --teacher needs frames to label; "
            "give --polyp DIR"
        )
    size, seed = recipe.network.input_size, recipe.training.seed
    frames, taught = _load(samples, round(size * HEADROOM)), []
    if teacher and unlabelled:
        pool = _load(unlabelled, round(size * HEADROOM))
        kept = splits.hold_out(_group(pool, table), [0] * len(pool), {0: UNTAUGHT}, seed)
        unlabelled = [unlabelled[index] for index in np.flatnonzero(kept)]
        taught = teacher.label([pool[index] for index in np.flatnonzero(~kept)])
        log.info("%s labelled %d of %d frames", teacher.name, len(taught), (~kept).sum())
    validation = _load(given + unlabelled, size)

    groups = _group(frames, table)
    origins = [index for index, found in enumerate(sets) for _ in found.samples]
    strata = [(origin, frame.has_polyp) for origin, frame in zip(origins, frames, strict=True)]
    if sources.fold:
        held = _hold_out_fold(frames, groups, strata, *sources.fold, seed)
    else:
        usual = recipe.training.validation_fraction
        healthy = recipe.training.polyp_free_validation_fraction or usual
        fractions = {(origin, polyp): usual if polyp else healthy for origin, polyp in strata}
        held = splits.hold_out(groups, strata, fractions, seed)
    covered = {frame.has_polyp for frame in validation if frame.shape is not None}
    held &= np.array([frame.has_polyp not in covered for frame in frames])
    validation += _load([samples[index] for index in np.flatnonzero(held)], size)
    training = _without_leaks([frames[i] for i in np.flatnonzero(~held)] + taught, validation)
    _check_classes(training, recipe, sources)
    if not any(frame.has_polyp and frame.shape is not None for frame in validation):
        raise DataError(
            f"{(sources.val or sources.data)[0]}: no polyp image can validate, since they are too "
            "few or all one sequence; add images of other polyps, or give --val DIR"
        )
    for name, part in (("training", training), ("validation", validation)):
        kinds = Counter(map(_kind, part))
        log.info("%s: %s", name, ", ".join(f"{n} {kind}" for kind, n in sorted(kinds.items())))
    return teacher.hint(training) if teacher and hinted else training, validation


def _load(samples: list[Sample], size: int) -> list[Frame]:
    progress = tqdm(samples, "reading", unit="image", leave=False, disable=None)
    return [load_frame(absolute(sample), size) for sample in progress]


def _group(frames: list[Frame], table: dict[str, str]) -> Array:
    sequences = [splits.sequence_of(frame.sample.image, table) for frame in frames]
    return splits.group_frames(sequences, np.stack([frame.fingerprint for frame in frames]))


def _hold_out_fold(
    frames: list[Frame], groups: Array, strata: Sequence[Hashable], fold: int, folds: int, seed: int
) -> Mask:
    numbers = splits.assign_folds(groups, strata, folds, seed)
    if (filled := len(set(numbers[[frame.has_polyp for frame in frames]]))) < folds:
        raise DataError(
            f"the polyp images' sequences fill only {filled} of {folds} folds; ask for fewer"
        )
    return numbers == fold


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
    if frame.sample.declared_polyp:
        return "with an unlabelled polyp" if frame.shape is None else "model-labelled"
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
