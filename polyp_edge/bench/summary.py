"""A report's contents as lines and tables of text, for the terminal and the page alike."""

from dataclasses import dataclass
from typing import Any

from ..tables import format_table
from .baseline import COSTS, label

_STAGES = {
    "decode": "decode",
    "preprocess": "pre",
    "inference": "infer",
    "postprocess": "post",
    "engine_alone": "engine alone",
    "on_device": "no transfers",
}
_ACCURACY = {
    "dice": "Dice",
    "ap50": "AP50",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]  # the first is the header


def as_text(report: dict[str, Any]) -> str:
    parts = [f"{table.title}\n{format_table(table.rows)}" for table in tables(report).values()]
    return "\n\n".join(["\n".join(device_lines(report)), *parts])


def device_lines(report: dict[str, Any]) -> list[str]:
    device = report["device"]
    names = [device.get("gpu"), device["board"], device["cpu"], device["machine"]]
    facts = [f"{device['cores']} cores", " ".join(device["simd"])]
    facts.append(device["governor"] and f"{device['governor']} governor")
    lines = [", ".join(filter(None, names + facts))]
    lines.append(", ".join(f"{name} {version}" for name, version in device["versions"].items()))
    for when, health in report["health"].items():
        readings = [] if (heat := health["temperature_c"]) is None else [f"{heat:.0f} C"]
        if health["throttling"] is not None:
            readings += health["throttling"] or ["no throttling"]
        lines += [f"{when}: {', '.join(readings)}"] if readings else []
    return lines


def tables(report: dict[str, Any]) -> dict[str, Table]:
    rows = report["results"]
    found = {"latency": _latency(report), "cost": _cost(report)}
    if "sustained" in rows[0]:
        found["sustained"] = _sustained(rows)
    if "accuracy" in rows[0]:
        found["accuracy"] = _accuracy(rows)
    return found | {"baseline": _baseline(report)}


def _latency(report: dict[str, Any]) -> Table:
    ranks = ["p50", "p90", "p99"]
    timed = set(report["results"][0]["latency_ms"])
    timed -= set() if report["includes_decoding"] else {"decode"}
    stages = [stage for stage in _STAGES if stage in timed]
    rows = [["", *ranks, *(_STAGES[stage] for stage in stages), "fps"]]
    for row in report["results"]:
        times = [row["latency_ms"]["total"][rank] for rank in ranks]
        times += [row["latency_ms"][stage]["p50"] for stage in stages]
        rows.append([label(row), *(f"{value:.2f}" for value in times), f"{row['fps']:.1f}"])
    width, height = report["frame_size"]
    return Table(f"Milliseconds from a {width}x{height} frame to boxes and a full-size mask", rows)


def _cost(report: dict[str, Any]) -> Table:
    rows = [["", "load ms", "first frame ms", "peak MB", "parameters", "GFLOPs", "file MB"]]
    rows += [
        [
            label(row),
            *(_number(row[key], ".0f") for key in ("load_ms", "first_frame_ms", "peak_memory_mb")),
            f"{row['parameters']:,}",
            f"{row['flops'] / 1e9:.2f}",
            _number(row["file_bytes"] and row["file_bytes"] / 1e6, ".2f"),
        ]
        for row in report["results"]
    ]
    memory = "the GPU's" if "gpu" in report["device"] else "resident"
    return Table(f"Start-up and {memory} memory in a new process, and size", rows)


def _sustained(results: list[dict[str, Any]]) -> Table:
    rows = [["", "seconds", "first fps", "last fps", "drift in time", "last temperature C"]]
    for row in results:
        first, last = (row["sustained"]["windows"][index] for index in (0, -1))
        speeds = (f"{value:.1f}" for value in (last["seconds"], first["fps"], last["fps"]))
        drift = f"{row['sustained']['drift'] - 1:+.1%}"
        rows.append([label(row), *speeds, drift, _number(last["temperature_c"], ".0f")])
    return Table("Sustained, one after another", rows)


def _accuracy(results: list[dict[str, Any]]) -> Table:
    rows = [["", "fps", "set", *_ACCURACY.values()]]
    rows += [
        [
            label(row),
            f"{row['fps']:.1f}",
            entry["name"],
            *(_number(entry[k], ".3f") for k in _ACCURACY),
        ]
        for row in results
        for entry in row["accuracy"]
    ]
    return Table("Accuracy", rows)


def _baseline(report: dict[str, Any]) -> Table:
    rows = [["", "latency", "memory", "FLOPs", "size", "network", "against"]]
    for row in report["results"]:
        ratios = row["against_baseline"]
        cells = [f"{ratios[name]:.3g}x" if ratios[name] else "-" for name in COSTS]
        network = {True: "same", False: "different", None: "-"}[ratios.get("same_network")]
        rows.append([label(row), *cells, network, ratios.get("row", "-")])
    used = [index for index in range(len(rows[0])) if any(row[index] != "-" for row in rows[1:])]
    title = f"As multiples of {report['baseline']['about']}"
    return Table(title, [[row[index] for index in used] for row in rows])


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
