"""A long run of one model, to show a device slowing as it heats."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..runtime.arrays import Pixels
from ..runtime.model import Model
from .device import read_temperature
from .latency import time_frame

WINDOWS = 20


def sustain(model: Model, feed: Iterator[Pixels], seconds: float) -> dict[str, Any]:
    """`drift` is the last quarter's median time over the first quarter's."""
    start, elapsed = time.perf_counter(), 0.0
    windows: list[dict[str, Any]] = []
    while elapsed < seconds:
        end, times = min(seconds, elapsed + seconds / WINDOWS), []
        while elapsed < end:
            times.append(time_frame(model, feed)[-1])
            elapsed = time.perf_counter() - start
        windows.append(
            {
                "seconds": elapsed,
                "p50_ms": float(np.median(times)) * 1000,
                "fps": len(times) / sum(times),
                "temperature_c": read_temperature(),
            }
        )
    medians, quarter = [window["p50_ms"] for window in windows], -(-len(windows) // 4)
    drift = np.median(medians[-quarter:]) / np.median(medians[:quarter])
    return {"drift": float(drift), "windows": windows}
