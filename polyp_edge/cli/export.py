"""`polyp-edge export`"""

import os
from dataclasses import replace
from pathlib import Path

import click

from ..extras import require
from ..files import refuse_overwrite, write_whole
from ..runtime.bundled import bundled_names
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
@click.option("--weights", type=options.PATH, help="In place of the name's or the run's own.")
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
    bundled = source in bundled_names()
    if not bundled and not Path(source).is_dir():
        names = ", ".join(bundled_names())
        raise ModelError(f"{source}: neither a training run's folder nor a bundled model ({names})")
    if bundled and not calibration:
        if weights or precision != "int8":
            raise click.UsageError("a new file is checked on real images; give --calibration DIR")
        _copy_bundled(source, formats, out, overwrite)
        return

    require("train", "tensorflow", "tf2onnx", "onnxruntime", "pycocotools", "pydantic")
    os.environ["KERAS_BACKEND"] = "tensorflow"  # whichever one trained the weights
    from ..datasets.layouts import find_images
    from ..training.run import Run

    images = [path for folder in calibration for path in find_images(folder)]
    run = None if bundled else Run(Path(source))
    split = run.load_split() if run else None
    if split and not images:
        images = [sample.image for sample in split.training]

    from ..export.export import export as export_weights
    from ..networks.weights import load_weights

    loaded = load_weights(weights or (run.best if run else source))
    if bundled:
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
