"""Rebuild every shipped model file from its fp16 weights and its export recipe in this folder."""

import tomllib
from dataclasses import replace
from pathlib import Path

import click

from polyp_edge.cli.accuracy import accuracy_table
from polyp_edge.datasets.layouts import find_images
from polyp_edge.export.export import export
from polyp_edge.networks.weights import load_weights, save_weights
from polyp_edge.training.run import Run

HERE = Path(__file__).parent
ZOO = HERE.parent / "polyp_edge" / "zoo"


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.option("--run", type=Path, help="Ship this run's best weights, with a new threshold.")
def main(data: Path, run: Path | None) -> None:
    validation = Run(run).load_split().validation if run else None
    for source in [Run(run).best] if run else sorted(ZOO.glob("*.fp16.safetensors")):
        weights = load_weights(source)
        name = weights.recipe.name
        folders = tomllib.loads((HERE / f"{name}.toml").read_text())["calibration"]
        images = [path for folder in folders for path in find_images(data / folder)]
        exported = export(weights, images, ZOO, validation=validation, overwrite=True)
        if run:
            tuned = replace(weights, score_threshold=exported.info.score_threshold)
            save_weights(ZOO / f"{name}.fp16.safetensors", tuned)
            click.echo(f"{accuracy_table(exported.accuracy)}\nthreshold {tuned.score_threshold}")
        for path, agreement in exported.files.items():
            click.echo(f"{path.name}: {agreement}")


if __name__ == "__main__":
    main()
