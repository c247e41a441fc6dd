"""The training loop: steps, validation, and checkpoints that survive a kill."""

import logging
import math
import time
from contextlib import closing
from dataclasses import asdict, replace

import keras
import numpy as np
from tqdm import tqdm

from ..files import write_json, write_whole
from ..networks.weights import Weights, assign, save_weights, tensors_of
from ..runtime.arrays import Floats
from ..runtime.errors import PolypEdgeError
from .averaging import Average
from .batches import Batches
from .curve import plot_curve
from .frames import Frame
from .run import Run
from .schedule import Schedule
from .step import make_step
from .validate import validate

log = logging.getLogger(__name__)
MIN_STEPS_BETWEEN_VALIDATIONS = 10
CHECKPOINT_SECONDS = 20


class Loop:
    def __init__(
        self,
        model: keras.Model,
        header: Weights,
        run: Run,
        schedule: Schedule,
        peak_rate: float,
        hinted: bool = False,
    ) -> None:
        """`header` is what every saved file says about the run, with no tensors."""
        self.model, self.header, self.run = model, header, run
        self.schedule, self.peak_rate = schedule, peak_rate
        self.history: list[dict[str, float]] = []
        self.settings = header.recipe.training
        self.step = make_step(model, header.recipe, hinted)
        self.optimizer = self.step.optimizer
        self.average = Average(model, self.settings.averaging)

    def restore(self, checkpoint: Weights) -> None:
        assign(self.step.trainer, checkpoint, self.run.last)
        for index, variable in enumerate(self.optimizer.variables):
            variable.assign(checkpoint.tensors[f"optimizer/{index}"])
        kept = range(len(self.average.values))
        self.average.values = [checkpoint.tensors[f"average/{index}"] for index in kept]
        self.schedule = Schedule(**checkpoint.state["schedule"])
        self.peak_rate, self.history = checkpoint.state["peak_rate"], checkpoint.state["history"]

    def fit(self, batches: Batches, validation: list[Frame]) -> None:
        schedule, epoch = self.schedule, batches.steps_per_epoch
        losses: list[float] = []
        bar = tqdm(
            total=1.0,
            initial=schedule.progress,
            bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}",
            mininterval=1,
            smoothing=0,
            disable=None,
        )
        clock = saved = time.monotonic()
        with bar, closing(batches.starting_at(schedule.step)) as coming:
            while schedule.progress < 1 and not self._out_of_patience(epoch):
                rate = self.peak_rate * schedule.rate(self.settings.schedule)
                losses.append(self.step.train(*next(coming), rate))
                if not math.isfinite(losses[-1]):
                    raise PolypEdgeError(
                        f"training diverged at step {schedule.step}; lower the learning rate"
                    )
                now = time.monotonic()
                schedule.advance(now - clock)
                self.average.update(schedule.step)
                clock = now
                bar.set_postfix(step=schedule.step, loss=f"{losses[-1]:.3f}", refresh=False)
                bar.update(schedule.progress - bar.n)
                if due := self._validation_is_due(epoch):
                    with tqdm.external_write_mode(), self.average.applied():
                        self._validate(validation, batches.anchors, float(np.mean(losses)))
                    losses.clear()
                if due or now - saved > CHECKPOINT_SECONDS:
                    self._checkpoint()
                    saved = now

    def _out_of_patience(self, epoch: int) -> bool:
        if not (self.settings.patience and self.history):
            return False
        best = max(self.history, key=lambda row: row["merit"])
        return self.history[-1]["step"] - best["step"] >= self.settings.patience * epoch

    def _validation_is_due(self, epoch: int) -> bool:
        if self.settings.patience and self.schedule.step % epoch == 0:
            return True
        last = self.history[-1] if self.history else {"step": 0, "progress": 0}
        times = self.settings.validations
        return self.schedule.progress >= 1 or (
            int(self.schedule.progress * times) > int(last["progress"] * times)
            and self.schedule.step - last["step"] >= MIN_STEPS_BETWEEN_VALIDATIONS
        )

    def _validate(self, frames: list[Frame], anchors: Floats, loss: float) -> None:
        figures = validate(self.step.predict, frames, anchors, self.settings.batch_size)
        merit = float(np.mean(list(figures.values())))
        best = all(merit >= row["merit"] for row in self.history)
        if best:
            save_weights(self.run.best, replace(self.header, tensors=tensors_of(self.model, True)))
        step, progress = self.schedule.step, self.schedule.progress
        self.history.append(
            {"step": step, "progress": progress, "loss": loss, "merit": merit, **figures}
        )
        write_json(self.run.history, self.history)
        write_whole(self.run.curve, plot_curve(self.history))
        shown = ", ".join(f"{name} {value:.3f}" for name, value in figures.items())
        mark = " (best so far)" if best else ""
        log.info(
            "%3.0f%% step %d: loss %.3f, validation %s%s", progress * 100, step, loss, shown, mark
        )

    def _checkpoint(self) -> None:
        moments = {f"optimizer/{i}": v.numpy() for i, v in enumerate(self.optimizer.variables)}
        state = {
            "schedule": asdict(self.schedule),
            "peak_rate": self.peak_rate,
            "history": self.history,
        }
        average = {f"average/{i}": value for i, value in enumerate(self.average.values)}
        tensors = tensors_of(self.step.trainer) | moments | average
        save_weights(self.run.last, replace(self.header, tensors=tensors, state=state))
