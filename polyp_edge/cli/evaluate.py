"""`polyp-edge evaluate`"""

import json
import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..extras import require
from ..files import refuse_overwrite, write_json, write_png, write_whole
from ..runtime.model import load
from ..tables import to_csv
from . import options
from .accuracy import accuracy_table

_OUTPUTS = ("report.json", "per-image.csv", "worst-cases.png")


@click.command()
@click.argument("data", nargs=-1, type=options.PATH)
@click.option("--polyp", type=options.PATH, multiple=True, help="Frames that all show a polyp.")
@click.option("--polyp-free", type=options.PATH, multiple=True, help="Frames that show none.")
@options.model
@click.option("--predictions", type=options.PATH, help="Score this folder of maps, not a model.")
@click.option("--only", type=options.PATH, help="Score just the images that this file lists.")
@click.option("--out", type=options.PATH, help=f"Write {', '.join(_OUTPUTS)} here.")
@options.as_json
@options.engine
@options.threads
@options.score_threshold
@options.full_frame
@options.overwrite
def evaluate(
    data: tuple[Path, ...],
    polyp: tuple[Path, ...],
    polyp_free: tuple[Path, ...],
    model: str,
    predictions: Path | None,
    only: Path | None,
    out: Path | None,
    as_json: bool,
    engine: str | None,
    threads: int | None,
    score_threshold: float | None,
    full_frame: bool,
    overwrite: bool,
) -> None:
    """Score a model, or prediction maps, on labelled images."""
    if not (data or polyp or polyp_free):
        raise click.UsageError("give a dataset, --polyp DIR or --polyp-free DIR")
    context = click.get_current_context()
    if predictions and context.get_parameter_source("model") is not ParameterSource.DEFAULT:
        raise click.UsageError("give --model or --predictions, not both")
    require("train", "scipy", "pycocotools", "yaml")
    from ..datasets.layouts import declared_frames, find_datasets, keep_listed
    from ..evaluation import predictors, report
    from ..evaluation.sheet import worst_cases

    if out:
        refuse_overwrite([out / name for name in _OUTPUTS], overwrite)
    datasets = [found for root in data for found in find_datasets(root)]
    datasets += [declared_frames(folder, polyp=True) for folder in polyp]
    datasets += [declared_frames(folder, polyp=False) for folder in polyp_free]
    if only:
        datasets = keep_listed(datasets, only)

    if predictions:
        jobs = [(dataset, predictors.from_maps(predictions, dataset)) for dataset in datasets]
        threshold = predictors.MAP_THRESHOLD if score_threshold is None else score_threshold
        subject: dict[str, Any] = {}
    else:
        loaded = load(model, engine=engine, threads=threads, score_threshold=score_threshold)
        jobs = [(dataset, predictors.from_model(loaded)) for dataset in datasets]
        threshold = loaded.score_threshold
        subject = {"model": loaded.info.name, "sha256": loaded.info.sha256}
    sets = [report.score_set(*job) for job in jobs]
    summary = subject | report.build_report(sets, threshold)

    if as_json:
        click.echo(json.dumps(summary, indent=1))
    else:
        click.echo(f"{accuracy_table(summary['sets'])}\n\nThe threshold is {threshold}.")
    if out:
        report_file, table_file, sheet_file = (out / name for name in _OUTPUTS)
        rows = report.image_rows(sets, threshold)
        write_json(report_file, summary)
        write_whole(table_file, to_csv(report.COLUMNS, rows))
        write_png(sheet_file, worst_cases(sets, threshold, full_frame))
    sys.exit(1 if summary["errors"] else 0)
