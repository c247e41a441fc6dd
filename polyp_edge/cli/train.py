"""`polyp-edge train`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ..extras import require
from ..tables import format_table
from . import options
from .environment import tune_for_training


@click.command(cls=options.FolderLists)
@click.argument("recipe")
@click.option(
    "--data",
    type=options.PATH,
    multiple=True,
    required=True,
    metavar="DIR...",
    help="Images with masks or boxes.",
)
@click.option("--polyp-free", type=options.PATH, multiple=True, help="Frames that show no polyp.")
@click.option("--no-polyp-free", is_flag=True, help="Train without any, and flag most frames.")
@click.option("--polyp", type=options.PATH, multiple=True, help="Unlabelled polyps, to validate.")
@click.option("--teacher", help="Weights that label most --polyp frames, and give hints.")
@click.option("--folds", type=click.IntRange(2, 100), help="Cross-validate, with a run for each.")
@click.option("--val", type=options.PATH, multiple=True, help="Validate on this, not on a split.")
@click.option("--groups", type=options.PATH, help="A CSV with the columns frame and sequence.")
@click.option("--out", type=options.PATH, required=True, help="The run's folder.")
@click.option("--weights", help="Fine-tune a bundled model, weights file or TensorFlow checkpoint.")
@click.option("--minutes", type=options.Number(0, min_open=True), help="Fit the run to this time.")
@click.option("--resume", is_flag=True, help="Go on from the run's last checkpoint.")
@click.option("--data-name", default="unnamed data", help="Recorded in the model.")
@click.option("--data-terms", default="not stated", help="Recorded in the model.")
@options.overwrite
def train(
    recipe: str,
    data: tuple[Path, ...],
    polyp_free: tuple[Path, ...],
    no_polyp_free: bool,
    polyp: tuple[Path, ...],
    teacher: str | None,
    folds: int | None,
    val: tuple[Path, ...],
    groups: Path | None,
    out: Path,
    weights: str | None,
    minutes: float | None,
    resume: bool,
    data_name: str,
    data_terms: str,
    overwrite: bool,
) -> None:
    """Train a model from a bundled recipe's name, or a TOML recipe."""
    if polyp_free and no_polyp_free:
        raise click.UsageError("give --polyp-free or --no-polyp-free, not both")
    if folds and val:
        raise click.UsageError("give --folds or --val, not both")
    require("train", "keras", "cv2", "pydantic", "scipy", "matplotlib", "safetensors")
    tune_for_training()
    from ..recipes import load_recipe

    settings = load_recipe(recipe)
    if no_polyp_free:
        settings = settings.changed("training", polyp_free_per_batch=0)

    from ..training.data import Sources
    from ..training.folds import cross_validate
    from ..training.train import train as run_training

    sources = Sources(list(data), list(polyp_free), list(polyp), list(val), groups, teacher)
    start = partial(
        run_training,
        settings,
        training_data={"name": data_name, "terms": data_terms},
        weights=weights,
        minutes=minutes and minutes / (folds or 1),
        resume=resume,
        overwrite=overwrite,
    )
    if folds:
        click.echo(_folds_table(cross_validate(start, sources, out, folds, resume or overwrite)))
        return
    run = start(sources, out)
    click.echo(f"best weights:   {run.best}\nlearning curve: {run.curve}")
    click.echo(f"next:           polyp-edge export {out} --out {out}")


def _folds_table(report: dict[str, Any]) -> str:
    names = list(report["mean"])
    entries = {f"fold {number}": fold for number, fold in enumerate(report["folds"], 1)}
    entries |= {"mean": report["mean"], "standard deviation": report["standard_deviation"]}
    rows = [
        [label, *(f"{entry[name]:.3f}" if name in entry else "-" for name in names)]
        for label, entry in entries.items()
    ]
    return format_table([["", *names], *rows])
