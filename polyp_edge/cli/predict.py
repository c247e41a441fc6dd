"""`polyp-edge predict`"""

import json
import logging
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image

from ..files import image_names, refuse_overwrite, write_json, write_png
from ..runtime.arrays import Rect
from ..runtime.errors import PolypEdgeError, SettingError
from ..runtime.images import read_image
from ..runtime.model import Model, load
from . import options

log = logging.getLogger(__name__)
_ENDINGS = (".overlay.png", ".mask.png", ".json")


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@options.model
@click.option("--out", type=options.PATH, help="Write an overlay, a mask and JSON for each image.")
@options.as_json
@options.engine
@options.threads
@options.score_threshold
@options.crop
@options.full_frame
@options.overwrite
def predict(
    inputs: tuple[Path, ...],
    model: str,
    out: Path | None,
    as_json: bool,
    engine: str | None,
    threads: int | None,
    score_threshold: float | None,
    crop: Rect | None,
    full_frame: bool,
    overwrite: bool,
) -> None:
    """Find polyps in images, or in folders of them."""
    loaded = load(model, engine=engine, threads=threads, score_threshold=score_threshold, crop=crop)
    failures = []

    def fail(source: Path, error: PolypEdgeError) -> None:
        failures.append(source)
        log.error("error: %s", error)
        if as_json:
            click.echo(json.dumps({"source": str(source), "error": str(error)}))

    sources: dict[Path, Path] = {}
    for given in inputs:
        try:
            sources |= _expand(given)
        except PolypEdgeError as error:
            fail(given, error)
    stems = output_stems(sources)
    if out:
        targets = (out / f"{stem}{ending}" for stem in stems.values() for ending in _ENDINGS)
        refuse_overwrite(targets, overwrite)
    for source, stem in stems.items():
        try:
            record = _predict_image(loaded, source, out and out / stem, full_frame)
        except PolypEdgeError as error:
            fail(source, error)
        else:
            click.echo(json.dumps(record) if as_json else _describe(record))
    sys.exit(1 if failures else 0)


def output_stems(sources: dict[Path, Path]) -> dict[Path, str]:
    """A different name for each source's outputs, even where letter case is ignored."""
    stems: dict[Path, str] = {}
    uses: dict[str, int] = {}
    for source, relative in sources.items():
        stem = base = str(relative.with_name(relative.stem))
        while stem.casefold() in uses:
            uses[base.casefold()] += 1
            stem = f"{base}-{uses[base.casefold()]}"
        uses[stem.casefold()] = 1
        stems[source] = stem
    return stems


def _expand(given: Path) -> dict[Path, Path]:
    """Each image, with its path below the folder that was given."""
    if not given.is_dir():
        return {given: Path(given.name)}
    names = [name for name in image_names(given) if not name.endswith(_ENDINGS)]
    if not names:
        raise PolypEdgeError(f"{given}: holds only this command's own outputs")
    return {given / name: Path(name) for name in names}


def _predict_image(
    model: Model, source: Path, stem: Path | None, full_frame: bool
) -> dict[str, Any]:
    pixels = read_image(source)
    try:
        result = model.predict(pixels)
    except SettingError as error:
        raise SettingError(f"{source}: {error}") from None
    record = {"source": str(source), **result.to_dict()}
    if stem:
        overlay, mask, summary = (Path(f"{stem}{ending}") for ending in _ENDINGS)
        write_png(overlay, result.overlay(pixels, full_frame=full_frame))
        if result.mask is not None:
            write_png(mask, Image.fromarray(result.mask * np.uint8(255)))
        write_json(summary, record)
    return record


def _describe(record: dict[str, Any]) -> str:
    findings = [
        f"polyp {score:.2f} at {','.join(f'{value:.0f}' for value in box)}"
        for box, score in zip(record["boxes"], record["scores"], strict=True)
    ]
    nothing = "no finding" if record["usable"] else "unusable frame"
    return f"{click.format_filename(record['source'])}: {'; '.join(findings) or nothing}"
