"""A whole benchmark, as versioned JSON-ready data."""

from collections.abc import Sequence
from itertools import product, repeat
from pathlib import Path
from typing import Any

from ..runtime.engines import open_engine
from ..runtime.model import Model
from ..runtime.modelfile import ModelFile, ModelInfo
from ..synthetic import draw_frame
from .device import describe_device, read_health
from .feeds import decode_forever
from .fresh import measure_fresh
from .latency import time_models
from .sustained import sustain

FORMAT_VERSION = 1


def run_bench(
    files: Sequence[ModelFile],
    threads: Sequence[int],
    frame_size: tuple[int, int],
    frames: int,
    source: Path | None = None,
    duration: float | None = None,
) -> dict[str, Any]:
    """Time a drawn frame of `frame_size`, or else `source`'s frames with their decoding."""
    before = read_health()
    feed = decode_forever(source) if source else repeat(draw_frame(*frame_size)[0])
    frame = next(feed)
    cases = list(product(files, threads))
    models = [Model(file.info, open_engine(file, count)) for file, count in cases]
    results = [
        describe_row(file.info, file.engine, count, latency)
        | measure_fresh(file.origin, count, frame)
        | {"file_bytes": len(file.data), "sha256": file.info.sha256}
        for (file, count), latency in zip(cases, time_models(models, feed, frames), strict=True)
    ]
    if duration:
        for row, model in zip(results, models, strict=True):
            row["sustained"] = sustain(model, feed, duration)
    size = (frame.shape[1], frame.shape[0])
    return assemble(results, describe_device(), before, size, frames, decoding=source is not None)


def assemble(
    results: list[dict[str, Any]],
    device: dict[str, Any],
    before: dict[str, Any],
    frame_size: tuple[int, int],
    frames: int,
    decoding: bool = False,
) -> dict[str, Any]:
    """`before` is the device's health at the start."""
    return {
        "format_version": FORMAT_VERSION,
        "device": device,
        "health": {"before": before, "after": read_health()},
        "frame_size": list(frame_size),
        "includes_decoding": decoding,
        "frames": frames,
        "results": results,
    }


def describe_row(
    info: ModelInfo, engine: str, threads: int | None, latency: dict[str, dict[str, float]]
) -> dict[str, Any]:
    return {
        "model": info.name,
        "engine": engine,
        "precision": info.precision,
        "threads": threads,
        "latency_ms": latency,
        "fps": 1000 / latency["total"]["mean"],
        "parameters": info.parameters,
        "flops": info.flops,
    }
