"""Start a training run, or resume one."""

import logging
import time
from dataclasses import replace
from pathlib import Path

import keras

from ..datasets import digests
from ..files import refuse_overwrite
from ..networks import mobilenet_v4, polypedge
from ..networks.weights import Weights, assign, load_weights
from ..recipes import Recipe
from ..runtime.errors import SettingError
from .batches import Batches
from .data import Sources, load_data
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
    parent = load_weights(weights) if weights and not checkpoint else None

    training, validation = load_data(sources, recipe)
    if recipe.network.mask_channels and not any(f.has_polyp and f.outlined for f in training):
        log.info("no polyp has a mask, so the model will give boxes only")
        recipe = recipe.changed("network", mask_channels=0)
    if checkpoint and checkpoint.recipe != recipe:
        raise SettingError(f"{out}: was started with another recipe; resume it with that one")
    split = Split([frame.sample for frame in training], [frame.sample for frame in validation])
    if checkpoint and split != run.load_split():
        raise SettingError(f"{out}: was started on other images; resume it with the same ones")

    keras.utils.set_random_seed(recipe.training.seed)
    model = polypedge.build(recipe.network)
    rate = recipe.training.learning_rate
    header = Weights({}, recipe, training_data, digests.pack(f.digest for f in training))
    if checkpoint:
        header = replace(checkpoint, tensors={}, state={})
    elif parent:
        assign(model, parent, weights)
        rate = recipe.training.fine_tune_learning_rate
        header = _inherit(header, parent)
    elif recipe.network.pretrained:
        mobilenet_v4.load_imagenet(model)
    mobilenet_v4.freeze(model, recipe.training.frozen_stages)

    batches = Batches(training, recipe)
    schedule = Schedule(recipe.training.epochs * batches.steps_per_epoch, minutes)
    loop = Loop(model, header, run, schedule, rate)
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


def _inherit(header: Weights, parent: Weights) -> Weights:
    """Fine-tuned weights stay bound by the terms of the data behind their starting point."""
    own, earlier = header.training_data, parent.training_data
    both = {
        "name": f"{own['name']}; before that, {earlier['name']}",
        "terms": f"{own['terms']}; for the earlier data: {earlier['terms']}",
    }
    seen = digests.pack(digests.unpack(header.trained_on + parent.trained_on))
    return replace(header, training_data=both, trained_on=seen)
