"""`polyp-edge bench`"""

import json
import sys
from pathlib import Path

import click

from ..extras import require
from ..files import refuse_overwrite, write_json, write_whole
from ..runtime.bundled import DEFAULT_MODEL, bundled_names
from ..runtime.engines import default_threads, installed_engines
from ..runtime.model import find_model
from . import options

_OUTPUTS = ("bench.json", "bench.html")


@click.command(cls=options.FolderLists)
@click.argument("models", nargs=-1)
@click.option("--engine", type=options.ENGINE, multiple=True, help="[default: all installed]")
@click.option("--threads", type=options.THREADS, multiple=True, help="[default: 1, and the cores]")
@click.option("--device", type=click.Choice(["cpu", "gpu"]), default="cpu", help="gpu: in Keras.")
@click.option("--frame-size", default="1920x1080", callback=options.parse_size)
@click.option("--frames", type=click.IntRange(1, 10**6), default=200, help="Timed, for each row.")
@click.option(
    "--duration",
    type=options.Number(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="Then run each row this long, to show drift.",
)
@click.option("--source", type=options.PATH, help="Decode this video, camera or folder too.")
@click.option(
    "--data", type=options.PATH, multiple=True, metavar="DIR...", help="Score accuracy on these."
)
@click.option("--baseline", type=options.PATH, help="A run's JSON. [default: the papers' claims]")
@click.option("--out", type=options.PATH, help=f"Write {' and '.join(_OUTPUTS)} here.")
@options.as_json
@options.overwrite
def bench(
    models: tuple[str, ...],
    engine: tuple[str, ...],
    threads: tuple[int, ...],
    device: str,
    frame_size: tuple[int, int],
    frames: int,
    duration: float | None,
    source: Path | None,
    data: tuple[Path, ...],
    baseline: Path | None,
    out: Path | None,
    as_json: bool,
    overwrite: bool,
) -> None:
    """Measure latency, peak memory, FLOPs and size on this device."""
    from ..bench.baseline import PUBLISHED, compare, read_baseline
    from ..bench.page import as_page
    from ..bench.report import run_bench
    from ..bench.summary import as_text

    if device == "gpu" and (engine or threads or source or data):
        raise click.UsageError("--engine, --threads, --source and --data are for --device cpu")
    if out:
        refuse_overwrite([out / name for name in _OUTPUTS], overwrite)
    against = read_baseline(baseline) if baseline else PUBLISHED
    names = models or sorted(bundled_names(), key=lambda name: name != DEFAULT_MODEL)

    if device == "gpu":
        require("train", "keras", "pydantic", "safetensors")
        from ..bench.gpu import run_gpu_bench

        report = run_gpu_bench(names, frame_size, frames, duration)
    else:
        files = [
            find_model(name, kind)
            for name in names
            for kind in engine or (installed_engines() if name in bundled_names() else [None])
        ]
        if data:
            require("train", "scipy", "pycocotools", "yaml")
            from ..bench.accuracy import with_accuracy
            from ..datasets.layouts import find_datasets

            datasets = [found for root in data for found in find_datasets(root)]
        counts = threads or sorted({1, default_threads()})
        report = run_bench(files, counts, frame_size, frames, source, duration)
        if data:
            report = with_accuracy(report, files, datasets)

    report = compare(report, against)
    click.echo(json.dumps(report, indent=1) if as_json else as_text(report))
    if out:
        json_file, page_file = (out / name for name in _OUTPUTS)
        write_json(json_file, report)
        write_whole(page_file, as_page(report).encode(errors="backslashreplace"))
    sys.exit(1 if report.get("errors") else 0)
