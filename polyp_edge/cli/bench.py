"""`polyp-edge bench`"""

import json
from pathlib import Path
from typing import Any

import click

from ..runtime.bundled import DEFAULT_MODEL, bundled_names
from ..runtime.engines import default_threads, installed_engines
from ..runtime.model import find_model
from ..tables import format_table
from . import options


@click.command()
@click.argument("models", nargs=-1)
@click.option("--engine", type=options.ENGINE, multiple=True, help="[default: all installed]")
@click.option("--threads", type=options.THREADS, multiple=True, help="[default: 1, and the cores]")
@click.option("--frame-size", default="1920x1080", callback=options.parse_size)
@click.option("--frames", type=click.IntRange(1, 10**6), default=200, help="Timed, for each row.")
@click.option("--source", type=options.PATH, help="Decode this video, camera or folder too.")
@click.option("--baseline", type=options.PATH, help="An earlier run's JSON, to give ratios to.")
@options.as_json
def bench(
    models: tuple[str, ...],
    engine: tuple[str, ...],
    threads: tuple[int, ...],
    frame_size: tuple[int, int],
    frames: int,
    source: Path | None,
    baseline: Path | None,
    as_json: bool,
) -> None:
    """Measure latency, peak memory, FLOPs and size on this device."""
    from ..bench.baseline import compare, read_baseline
    from ..bench.report import run_bench

    earlier = read_baseline(baseline) if baseline else None
    files = [
        find_model(model, name)
        for model in models or [DEFAULT_MODEL]
        for name in engine or (installed_engines() if model in bundled_names() else [None])
    ]
    report = run_bench(files, threads or sorted({1, default_threads()}), frame_size, frames, source)
    if earlier:
        report = compare(report, earlier)
    click.echo(json.dumps(report, indent=1) if as_json else _describe(report))
    if earlier and not as_json:
        click.echo(_describe_ratios(report))


def _describe_ratios(report: dict[str, Any]) -> str:
    rows = [["model", "engine", "threads", "latency", "memory", "FLOPs", "network"]]
    for result in report["results"]:
        ratios = result["against_baseline"]
        cells = [f"{ratios[k]:.2f}x" if ratios[k] else "-" for k in ("latency", "memory", "flops")]
        network = "same" if ratios["same_network"] else "different"
        rows.append([result["model"], result["engine"], str(result["threads"]), *cells, network])
    about = "{model}, {engine}, {threads} threads, frames of {frame_size}, on {cpu}"
    return f"\nAgainst {about.format_map(report['baseline'])}:\n{format_table(rows)}"


def _describe(report: dict[str, Any]) -> str:
    header = "model engine threads p50 p90 p99 decode pre infer post fps peak_MB GFLOPs file_MB"
    rows = [header.split()]
    for result in report["results"]:
        latency, peak = result["latency_ms"], result["peak_memory_mb"]
        times = [latency["total"][rank] for rank in ("p50", "p90", "p99")]
        times += [
            latency[stage]["p50"] for stage in ("decode", "preprocess", "inference", "postprocess")
        ]
        rows.append(
            [
                f"{result['model']} {result['precision']}",
                result["engine"],
                str(result["threads"]),
                *(f"{value:.1f}" for value in times),
                f"{result['fps']:.0f}",
                f"{peak:.0f}" if peak else "-",
                f"{result['flops'] / 1e9:.2f}",
                f"{result['file_bytes'] / 1e6:.2f}",
            ]
        )
    device, (width, height) = report["device"], report["frame_size"]
    return (
        f"{device['cpu']} ({device['machine']}, {device['cores']} cores)\n"
        f"Milliseconds from a {width}x{height} frame to boxes and a full-size mask\n\n"
        + format_table(rows)
    )
