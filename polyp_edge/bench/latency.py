"""Time models in turn, in rounds, so that a drifting machine treats them alike."""

import time
import timeit
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ..runtime.arrays import Array, Pixels
from ..runtime.model import Model

STAGES = ("decode", "preprocess", "inference", "postprocess", "total")
ROUND = 20
WARM_UP = 3  # frames before each round, to refill the caches


def time_models(
    models: Sequence[Model], feed: Iterator[Pixels], frames: int
) -> list[dict[str, dict[str, float]]]:
    """For each model and stage, milliseconds over `frames` frames. No outlier is dropped.

    `engine_alone` is inference back to back, without the other stages emptying the caches.
    """
    times: list[list[list[float]]] = [[] for _ in models]
    for done in range(0, frames, ROUND):
        for model, rows in zip(models, times, strict=True):
            count = WARM_UP + min(ROUND, frames - done)
            stages = [time_frame(model, feed) for _ in range(count)]
            picture = model.preprocess(next(feed)).picture
            alone = timeit.repeat(partial(model.infer, picture), number=1, repeat=count)
            rows += [[*row, bare] for row, bare in zip(stages, alone, strict=True)][WARM_UP:]
    names = (*STAGES, "engine_alone")
    return [dict(zip(names, map(summarise, np.array(rows).T), strict=True)) for rows in times]


def summarise(seconds: Array) -> dict[str, float]:
    """In milliseconds."""
    ranks = {f"p{rank}": float(np.percentile(seconds, rank)) * 1000 for rank in (50, 90, 99)}
    return {"mean": float(seconds.mean()) * 1000} | ranks


def time_frame(model: Model, feed: Iterator[Pixels]) -> list[float]:
    """The seconds that each of STAGES took."""
    start = time.perf_counter()
    frame = next(feed)
    decoded = time.perf_counter()
    prepared = model.preprocess(frame)
    ready = time.perf_counter()
    outputs = model.infer(prepared.picture)
    inferred = time.perf_counter()
    _ = model.postprocess(prepared, outputs).mask
    end = time.perf_counter()
    return [decoded - start, ready - decoded, inferred - ready, end - inferred, end - start]
