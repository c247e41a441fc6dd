"""`polyp-edge predict`"""

import json
import logging
import sys
from pathlib import Path
from typing import Any

import click
import numpy as np
from PIL import Image

from ..extras import require
from ..files import refuse_overwrite, write_json, write_png
from ..runtime.arrays import Rect
from ..runtime.errors import PolypEdgeError, SettingError
from ..runtime.images import read_image
from ..runtime.model import Model, load
from ..runtime.stream import Stream
from ..runtime.tracker import CONFIRM_AFTER, Tracker
from ..sources import is_camera, is_video
from . import options
from .predict_inputs import IMAGE_ENDINGS, STREAM_ENDINGS, expand, output_stems

log = logging.getLogger(__name__)


@click.command()
@click.argument("inputs", nargs=-1, required=True, type=options.PATH)
@options.model
@click.option("--out", type=options.PATH, help="Write overlays, masks and JSON here.")
@options.as_json
@options.engine
@options.threads
@options.score_threshold
@options.crop
@options.full_frame
@options.overwrite
@click.option(
    "--confirm-after",
    type=options.Number(0),
    default=CONFIRM_AFTER,
    help="Video: seconds in view that confirm a finding.",
)
@click.option("--size", callback=options.parse_size, metavar="WxH", help="Camera: picture size.")
@click.option("--rate", type=options.Number(0, min_open=True), help="Camera: frames a second.")
@click.option("--input-format", help="Camera: such as mjpeg or yuyv422.")
@click.option("--show", is_flag=True, help="Camera: open a live window.")
@click.option("--record", is_flag=True, help="Camera: write the annotated video to --out.")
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
    confirm_after: float,
    size: tuple[int, int] | None,
    rate: float | None,
    input_format: str | None,
    show: bool,
    record: bool,
) -> None:
    """Find polyps in images, videos, folders of them, or a camera such as /dev/video0."""
    live = any(map(is_camera, inputs))
    if live and len(inputs) > 1:
        raise click.UsageError("a camera must be the only input")
    if not live and (size or rate or input_format or show or record):
        raise click.UsageError(
            "--size, --rate, --input-format, --show and --record are for a camera"
        )
    if record and not out:
        raise click.UsageError("--record needs --out DIR")
    loaded = load(model, engine=engine, threads=threads, score_threshold=score_threshold, crop=crop)
    failures = []

    def fail(source: Path, error: PolypEdgeError) -> None:
        failures.append(source)
        message = f"{source}: {error}" if isinstance(error, SettingError) else str(error)
        log.error("error: %s", message)
        if as_json:
            click.echo(json.dumps({"source": str(source), "error": message}))

    def outputs(source: Path, stem: str) -> list[Path]:
        endings: tuple[str, ...] = STREAM_ENDINGS if is_video(source) else IMAGE_ENDINGS
        if live:
            endings = STREAM_ENDINGS if record else STREAM_ENDINGS[:1]
        return [out / f"{stem}{ending}" for ending in endings] if out else []

    def run_stream(source: Path, paths: list[Path]) -> None:
        require("video", "av")
        from ..video.annotate import Targets
        from ..video.camera import Camera
        from .predict_stream import predict_camera, predict_video

        stream = Stream(loaded, Tracker(confirm_after))
        lines, video = [*paths, None, None][:2]
        targets = Targets(lines, video, full_frame)
        if live:
            predict_camera(Camera(source, size, rate, input_format), stream, targets, as_json, show)
        else:
            predict_video(source, stream, targets, as_json)

    sources: dict[Path, Path] = {}
    for given in inputs:
        try:
            sources |= expand(given)
        except PolypEdgeError as error:
            fail(given, error)
    stems = output_stems(sources)
    refuse_overwrite((path for job in stems.items() for path in outputs(*job)), overwrite)
    for source, stem in stems.items():
        try:
            if live or is_video(source):
                run_stream(source, outputs(source, stem))
            else:
                found = _predict_image(loaded, source, outputs(source, stem), full_frame)
                click.echo(json.dumps(found) if as_json else _describe(found))
        except PolypEdgeError as error:
            fail(source, error)
    sys.exit(1 if failures else 0)


def _predict_image(
    model: Model, source: Path, paths: list[Path], full_frame: bool
) -> dict[str, Any]:
    pixels = read_image(source)
    result = model.predict(pixels)
    record = {"source": str(source), **result.to_dict()}
    if paths:
        overlay, mask, summary = paths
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
