"""Set a benchmark beside an earlier one's JSON, which may be another device's."""

import json
from pathlib import Path
from typing import Any

from ..files import read_text
from ..runtime.errors import PolypEdgeError
from .report import FORMAT_VERSION


def read_baseline(path: Path) -> dict[str, Any]:
    """The file's fastest row, and what it was measured on."""
    try:
        report = json.loads(read_text(path))
        if report["format_version"] > FORMAT_VERSION:
            raise PolypEdgeError(f"{path}: was written by a newer release; upgrade polyp-edge")
        row = min(report["results"], key=lambda result: _costs(result)["latency"] or 0)
        return {
            "cpu": report["device"]["cpu"],
            "frame_size": report["frame_size"],
            **{key: row[key] for key in ("model", "engine", "threads", "parameters")},
            "costs": _costs(row),
        }
    except (ValueError, KeyError, TypeError) as error:
        raise PolypEdgeError(f"{path}: is not the output of polyp-edge bench --json") from error


def compare(report: dict[str, Any], baseline: dict[str, Any]) -> dict[str, Any]:
    """The report, with each row's costs as multiples of the baseline's."""
    theirs = baseline["costs"]

    def ratios(row: dict[str, Any]) -> dict[str, Any]:
        own = _costs(row)
        same = row["parameters"] == baseline["parameters"] and own["flops"] == theirs["flops"]
        multiples = {k: v / theirs[k] if v and theirs[k] else None for k, v in own.items()}
        return multiples | {"same_network": same}

    results = [row | {"against_baseline": ratios(row)} for row in report["results"]]
    return report | {"baseline": baseline, "results": results}


def _costs(row: dict[str, Any]) -> dict[str, float | None]:
    costs = {
        "latency": row["latency_ms"]["total"]["p50"],
        "memory": row["peak_memory_mb"],
        "flops": row["flops"],
    }
    return {name: None if value is None else float(value) for name, value in costs.items()}
