"""`polyp-edge export`"""

import os
from dataclasses import replace
from pathlib import Path

import click

from ..extras import require
from ..files import refuse_overwrite, write_whole
from ..runtime.bundled import bundled_file, bundled_names, recipe_names
from ..runtime.engines import SUFFIXES
from ..runtime.errors import ModelError
from ..runtime.model import find_model
from . import options
from .accuracy import accuracy_table


@click.command()
@click.argument("source", metavar="NAME|RUN_DIR")
@click.option(
    "--calibration",
    type=options.PATH,
    multiple=True,
    help="Typical images. [default: a run's training images]",
)
@click.option("--out", type=options.PATH, required=True)
@click.option("--weights", type=options.PATH, help="A weights file or TensorFlow checkpoint.")
@click.option(
    "--format",
    "formats",
    type=click.Choice(list(SUFFIXES.values())),
    multiple=True,
    help="[default: both]",
)
@click.option("--precision", type=click.Choice(["int8", "fp16", "fp32"]), default="int8")
@options.overwrite
def export(
    source: str,
    calibration: tuple[Path, ...],
    out: Path,
    weights: Path | None,
    formats: tuple[str, ...],
    precision: str,
    overwrite: bool,
) -> None:
    """Write verified TFLite and ONNX files, or copy out a bundled model's."""
    formats = formats or tuple(SUFFIXES.values())
    named = bundled_file(source, "toml") is not None
    if not named and not Path(source).is_dir():
        names = ", ".join(recipe_names())
        raise ModelError(f"{source}: neither a training run's folder nor one of {names}")
    if named and not weights and source not in bundled_names():
        raise ModelError(f"{source}: the package has no weights for it; give --weights FILE")
    if named and not calibration:
        if weights or precision != "int8":
            raise click.UsageError("a new file is checked on real images; give --calibration DIR")
        _copy_bundled(source, formats, out, overwrite)
        return

    require("train", "tensorflow", "tf2onnx", "onnxruntime", "pycocotools", "pydantic")
    os.environ["KERAS_BACKEND"] = "tensorflow"  # whichever one trained the weights
    from ..datasets.layouts import find_images
    from ..training.run import Run

    images = [path for folder in calibration for path in find_images(folder)]
    run = None if named else Run(Path(source))
    split = run.load_split() if run else None
    if split and not images:
        images = [sample.image for sample in split.training]

    from ..export.export import export as export_weights
    from ..networks.starting_point import find_weights
    from ..networks.weights import load_weights
    from ..recipes import load_recipe

    if run and not weights:
        loaded = load_weights(run.best)
    else:
        recipe = load_weights(run.best).recipe if run else load_recipe(source)
        loaded = find_weights(weights or source, recipe)
        if (kind := loaded.recipe.network.architecture) != recipe.network.architecture:
            raise ModelError(f"{weights}: holds a {kind} network, not {recipe.name}")
    if named:
        loaded = replace(loaded, recipe=loaded.recipe.model_copy(update={"name": source}))
    exported = export_weights(
        loaded,
        images,
        out,
        formats=formats,
        precision=precision,
        validation=split.validation if split else None,
        overwrite=overwrite,
    )
    if exported.accuracy:
        click.echo(f"On the run's validation split:\n{accuracy_table(exported.accuracy)}\n")
    for path, agreement in exported.files.items():
        click.echo(f"{path}: {path.stat().st_size / 1e6:.2f} MB; agreement with float: {agreement}")
    click.echo(f"default threshold: {exported.info.score_threshold}")


def _copy_bundled(name: str, formats: tuple[str, ...], out: Path, overwrite: bool) -> None:
    files = [find_model(name, engine) for engine, suffix in SUFFIXES.items() if suffix in formats]
    copies = {out / Path(file.origin).name: file.data for file in files}
    refuse_overwrite(copies, overwrite)
    for path, data in copies.items():
        write_whole(path, data)
        click.echo(f"{path}: {len(data) / 1e6:.2f} MB, as shipped")
