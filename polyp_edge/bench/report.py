"""A whole benchmark, as versioned JSON-ready data."""

from collections.abc import Sequence
from itertools import product, repeat
from pathlib import Path
from typing import Any

from ..runtime.engines import open_engine
from ..runtime.model import Model
from ..runtime.modelfile import ModelFile
from ..synthetic import draw_frame
from .device import describe_device
from .feeds import decode_forever
from .fresh import measure_fresh
from .latency import time_models

FORMAT_VERSION = 1


def run_bench(
    files: Sequence[ModelFile],
    threads: Sequence[int],
    frame_size: tuple[int, int],
    frames: int,
    source: Path | None = None,
) -> dict[str, Any]:
    """Time a drawn frame of `frame_size`, or else `source`'s frames with their decoding."""
    feed = decode_forever(source) if source else repeat(draw_frame(*frame_size)[0])
    frame = next(feed)
    cases = list(product(files, threads))
    models = [Model(file.info, open_engine(file, count)) for file, count in cases]
    results = [
        {
            "model": file.info.name,
            "engine": file.engine,
            "precision": file.info.precision,
            "threads": count,
            "latency_ms": latency,
            "fps": 1000 / latency["total"]["mean"],
            **measure_fresh(file.origin, count, frame),
            "parameters": file.info.parameters,
            "flops": file.info.flops,
            "file_bytes": len(file.data),
            "sha256": file.info.sha256,
        }
        for (file, count), latency in zip(cases, time_models(models, feed, frames), strict=True)
    ]
    return {
        "format_version": FORMAT_VERSION,
        "device": describe_device(),
        "frame_size": [frame.shape[1], frame.shape[0]],
        "includes_decoding": source is not None,
        "frames": frames,
        "results": results,
    }
