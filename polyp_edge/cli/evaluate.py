"""`polyp-edge evaluate`"""

import json
import sys
from pathlib import Path
from typing import Any

import click

from ..extras import require
from ..files import refuse_overwrite, write_json, write_png, write_whole
from ..runtime.bundled import DEFAULT_MODEL
from ..runtime.model import find_model, load
from ..tables import to_csv
from . import options
from .accuracy import accuracy_table, comparison_table

_OUTPUTS = ("report.json", "per-image.csv", "worst-cases.png")


@click.command()
@click.argument("data", nargs=-1, type=options.PATH)
@click.option("--polyp", type=options.PATH, multiple=True, help="Frames that all show a polyp.")
@click.option("--polyp-free", type=options.PATH, multiple=True, help="Frames that show none.")
@click.option("--model", "models", multiple=True, help="A name or file. Give two to compare them.")
@click.option(
    "--predictions", type=options.PATH, multiple=True, help="A folder of maps, in place of a model."
)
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
    models: tuple[str, ...],
    predictions: tuple[Path, ...],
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
    if models and predictions:
        raise click.UsageError("give --model or --predictions, not both")
    subjects: list[str | Path] = [*models, *predictions] or [DEFAULT_MODEL]
    if len(subjects) > 2:
        raise click.UsageError("give one model, or two to compare")
    require("train", "scipy", "pycocotools", "yaml")
    from ..datasets.layouts import declared_frames, find_datasets, keep_listed
    from ..evaluation import predictors, report
    from ..evaluation.comparison import compare_sets
    from ..evaluation.sheet import worst_cases

    if out:
        refuse_overwrite([out / name for name in _OUTPUTS], overwrite)
    datasets = [found for root in data for found in find_datasets(root)]
    datasets += [declared_frames(folder, polyp=True) for folder in polyp]
    datasets += [declared_frames(folder, polyp=False) for folder in polyp_free]
    if only:
        datasets = keep_listed(datasets, only)

    def score(subject: str | Path) -> tuple[list[report.ScoredSet], dict[str, Any]]:
        about: dict[str, Any] = {}
        if isinstance(subject, Path):
            jobs = [(dataset, predictors.from_maps(subject, dataset)) for dataset in datasets]
            threshold = predictors.MAP_THRESHOLD if score_threshold is None else score_threshold
        else:
            loaded = load(subject, engine=engine, threads=threads, score_threshold=score_threshold)
            jobs = [(dataset, predictors.from_model(loaded)) for dataset in datasets]
            threshold = loaded.score_threshold
            about = {"model": loaded.info.name, "sha256": loaded.info.sha256}
        sets = [report.score_set(*job) for job in jobs]
        return sets, about | report.build_report(sets, threshold)

    for name in models:
        find_model(name, engine)  # a wrong second name should not wait for the first's scores
    scored = [score(subject) for subject in subjects]
    summaries = [summary for _, summary in scored]
    sets, summary = scored[0]
    text = "\n\n".join(
        f"{subject}, at threshold {own['score_threshold']}\n{accuracy_table(own['sets'])}"
        for subject, own in zip(subjects, summaries, strict=True)
    )
    if len(subjects) == 2:
        thresholds = [own["score_threshold"] for own in summaries]
        pairs = zip(sets, scored[1][0], strict=True)
        comparison = [compare_sets(*pair, thresholds) for pair in pairs]
        summary = summary | {"second": summaries[1], "comparison": comparison}
        text += f"\n\n{subjects[0]} less {subjects[1]}, by the paired two-tailed t-test\n"
        text += comparison_table(comparison)

    click.echo(json.dumps(summary, indent=1) if as_json else text)
    if out:
        report_file, table_file, sheet_file = (out / name for name in _OUTPUTS)
        threshold = summary["score_threshold"]
        write_json(report_file, summary)
        write_whole(table_file, to_csv(report.COLUMNS, report.image_rows(sets, threshold)))
        write_png(sheet_file, worst_cases(sets, threshold, full_frame))
    sys.exit(1 if any(own["errors"] for own in summaries) else 0)
