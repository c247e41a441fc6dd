"""Set a benchmark beside another's JSON, or beside the papers' published figures."""

import json
import math
from pathlib import Path
from typing import Any

from ..files import read_text
from ..runtime.errors import PolypEdgeError
from .report import FORMAT_VERSION

COSTS = ("latency", "memory", "flops", "size")
PUBLISHED: dict[str, Any] = {
    "kind": "published",
    "about": (
        "published claims, not measurements: Hyb-SSDNet's 44.5 FPS on a "
        "Colab GPU, and Mobile-PolypNet's 2.0 GFLOPs and 1.72 MB"
    ),
    "rows": [{"costs": {"latency": 1000 / 44.5, "flops": 2.0e9, "size": 1.72e6}}],
}


def read_baseline(path: Path) -> dict[str, Any]:
    """The file's rows, fastest first, and what they were measured on."""
    try:
        report = json.loads(read_text(path))
        if report["format_version"] > FORMAT_VERSION:
            raise PolypEdgeError(f"{path}: was written by a newer release; upgrade polyp-edge")
        rows = [
            {"label": label(row), "parameters": row["parameters"], "costs": _costs(row)}
            for row in report["results"]
        ]
        rows.sort(key=lambda row: row["costs"]["latency"])
        width, height = report["frame_size"]
        device = report["device"]
        place = device.get("gpu") or device.get("board") or device["cpu"]
        if not rows:
            raise ValueError
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise PolypEdgeError(f"{path}: is not the output of polyp-edge bench --json") from error
    about = f"a run on {place}, with frames of {width}x{height}"
    return {"kind": "measured", "about": about, "rows": rows}


def compare(report: dict[str, Any], baseline: dict[str, Any]) -> dict[str, Any]:
    """The report, with each row's costs as multiples of a baseline row's.

    That is the baseline's fastest row of the same network, or else its fastest.
    """

    def against(row: dict[str, Any]) -> dict[str, Any]:
        other = max(baseline["rows"], key=lambda other: _same_network(row, other))
        own, theirs = _costs(row), other["costs"]
        ratios = {k: own[k] / theirs[k] if k in own and k in theirs else None for k in COSTS}
        if baseline["kind"] == "published":
            return ratios
        return ratios | {"row": other["label"], "same_network": _same_network(row, other)}

    results = [row | {"against_baseline": against(row)} for row in report["results"]]
    return report | {"baseline": baseline, "results": results}


def label(row: dict[str, Any]) -> str:
    threads = row["threads"]
    suffix = f", {threads} thread{'s' * (threads > 1)}" if threads else ""
    return f"{row['model']} {row['precision']}, {row['engine']}{suffix}"


def _same_network(row: dict[str, Any], other: dict[str, Any]) -> bool:
    size = (other.get("parameters"), other["costs"].get("flops"))
    return (row["parameters"], row["flops"]) == size


def _costs(row: dict[str, Any]) -> dict[str, float]:
    values = (row["latency_ms"]["total"]["p50"], row["peak_memory_mb"], row["flops"])
    costs = zip(COSTS, (*values, row["file_bytes"]), strict=True)
    return {name: float(value) for name, value in costs if value and 0 < float(value) < math.inf}
