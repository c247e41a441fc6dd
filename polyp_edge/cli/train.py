"""`polyp-edge train`"""

from pathlib import Path

import click

from ..extras import require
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
@click.option("--val", type=options.PATH, multiple=True, help="Validate on this, not on a split.")
@click.option("--groups", type=options.PATH, help="A CSV with the columns frame and sequence.")
@click.option("--out", type=options.PATH, required=True, help="The run's folder.")
@click.option("--weights", help="Fine-tune a bundled model or a weights file.")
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
    require("train", "keras", "cv2", "pydantic", "scipy", "matplotlib", "safetensors")
    tune_for_training()
    from ..recipes import load_recipe

    settings = load_recipe(recipe)
    if no_polyp_free:
        settings = settings.changed("training", polyp_free_per_batch=0)

    from ..training.data import Sources
    from ..training.train import train as run_training

    run = run_training(
        settings,
        Sources(list(data), list(polyp_free), list(polyp), list(val), groups),
        out,
        training_data={"name": data_name, "terms": data_terms},
        weights=weights,
        minutes=minutes,
        resume=resume,
        overwrite=overwrite,
    )
    click.echo(f"best weights:   {run.best}\nlearning curve: {run.curve}")
    click.echo(f"next:           polyp-edge export {out} --out {out}")
