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


@click.command(help=__doc__)
@click.argument("data", type=Path)
@click.option("--run", type=Path, help="Ship this run's best weights, with a new threshold.")
def main(data: Path, run: Path | None) -> None:
    new = load_weights(Run(run).best) if run else None
    validation = Run(run).load_split().validation if run else None
    for name in [new.recipe.name] if new else sorted(path.stem for path in HERE.glob("*.toml")):
        recipe = tomllib.loads((HERE / f"{name}.toml").read_text())
        out = HERE.parent / recipe["folder"]
        stored = out / f"{name}.fp16.safetensors"
        images = [path for folder in recipe["calibration"] for path in find_images(data / folder)]
        exported = export(
            new or load_weights(stored),
            images,
            out,
            formats=recipe["formats"],
            validation=validation,
            overwrite=True,
        )
        if new:
            threshold = exported.info.score_threshold
            save_weights(stored, replace(new, score_threshold=threshold))
            click.echo(f"{accuracy_table(exported.accuracy)}\nthreshold {threshold}")
        for path, agreement in exported.files.items():
            click.echo(f"{path.name}: {agreement}")


if __name__ == "__main__":
    main()
