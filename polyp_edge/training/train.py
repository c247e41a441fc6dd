"""Start a training run, or resume one."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import keras

from ..datasets import digests
from ..files import refuse_overwrite
from ..networks.build import build, freeze_stages, load_imagenet
from ..networks.polypedge import OPTIONAL
from ..networks.starting_point import find_weights
from ..networks.weights import Weights, assign, load_weights
from ..recipes import MobilePolypNet, PolypEdge, Recipe, Teacher
from ..runtime.errors import DataError, SettingError
from .batches import Batches
from .data import Sources, load_data
from .frames import Frame
from .loop import Loop
from .run import Run, Split
from .schedule import Schedule

log = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    sources: Sources,
    out: Path,
    *,
    training_data: dict[str, str],
    weights: str | None = None,
    minutes: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
) -> Run:
    """Train into `out`. `training_data` is the name and terms that the model will carry."""
    started = time.monotonic()
    run = Run(out)
    if run.split_file.exists() and not (resume or overwrite):
        raise SettingError(
            f"{out}: holds a run; --resume it, --overwrite it or choose another --out"
        )
    refuse_overwrite(run.files, overwrite or (resume and run.split_file.exists()))
    checkpoint = load_weights(run.last) if resume and run.last.exists() else None
    parent = find_weights(weights, recipe) if weights and not checkpoint else None

    training, validation = load_data(sources, recipe)
    recipe = _fit_to_labels(recipe, training, validation, sources)
    if checkpoint and checkpoint.recipe != recipe:
        raise SettingError(f"{out}: was started with another recipe; resume it with that one")
    split = Split([frame.sample for frame in training], [frame.sample for frame in validation])
    if checkpoint and split != run.load_split():
        raise SettingError(f"{out}: was started on other images; resume it with the same ones")

    keras.utils.set_random_seed(recipe.training.seed)
    model = build(recipe.network)
    rate = recipe.training.learning_rate
    header = Weights({}, recipe, training_data, digests.pack(f.digest for f in training))
    if checkpoint:
        header = replace(checkpoint, tensors={}, state={})
    elif parent:
        assign(model, parent, weights, optional=(OPTIONAL,))
        rate = recipe.training.fine_tune_learning_rate
        header = _inherit(header, parent)
        known = digests.unpack(parent.trained_on)
        if seen := sum(frame.digest in known for frame in validation):
            log.warning("%s was trained on %d validation frames, which flatters it", weights, seen)
    elif recipe.network.pretrained:
        load_imagenet(model, recipe.network)
    freeze_stages(model, recipe)

    batches = Batches(training, recipe)
    schedule = Schedule(recipe.training.epochs * batches.steps_per_epoch, minutes)
    loop = Loop(model, header, run, schedule, rate, bool(batches.hints))
    if checkpoint:
        loop.restore(checkpoint)
        loop.schedule.minutes = minutes or loop.schedule.minutes
        log.info("resuming after step %d", loop.schedule.step)
    else:
        schedule.seconds = time.monotonic() - started
        for path in run.files:
            path.unlink(missing_ok=True)
        run.save_split(split)
    loop.fit(batches, validation)
    return run


def _fit_to_labels(
    recipe: Recipe, training: list[Frame], validation: list[Frame], sources: Sources
) -> Recipe:
    masked = [any(f.has_polyp and f.outlined for f in part) for part in (training, validation)]
    if isinstance(recipe.network, MobilePolypNet | Teacher) and not all(masked):
        raise DataError(
            f"{sources.data[0]}: {recipe.name} needs polyps with masks, to train and to validate"
        )
    if isinstance(recipe.network, PolypEdge) and recipe.network.mask_channels and not masked[0]:
        log.info("no polyp has a mask, so the model will give boxes only")
        return recipe.changed("network", mask_channels=0)
    return recipe


def _inherit(header: Weights, parent: Weights) -> Weights:
    """Fine-tuned weights stay bound by the terms of the data behind their starting point."""
    own, earlier = header.training_data, parent.training_data
    both = {
        key: own[key] if own[key] == earlier[key] else f"{own[key]}; {link} {earlier[key]}"
        for key, link in (("name", "before that,"), ("terms", "for the earlier data:"))
    }
    seen = digests.pack(digests.unpack(header.trained_on + parent.trained_on))
    return replace(header, training_data=both, trained_on=seen)
