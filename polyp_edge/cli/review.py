"""`polyp-edge review`"""

import logging
import sys
from pathlib import Path

import click

from ..runtime.arrays import Rect
from ..runtime.model import load
from . import options

log = logging.getLogger(__name__)


@click.command()
@click.argument("study", type=options.PATH)
@click.option("--out", type=options.PATH, required=True, help="For the page, CSV and JSON.")
@click.option("--fps", type=options.Number(0.001), default=2.0, help="A folder's frames a second.")
@options.model
@options.engine
@options.threads
@options.score_threshold
@options.crop
@options.full_frame
@options.overwrite
def review(
    study: Path,
    out: Path,
    fps: float,
    model: str,
    engine: str | None,
    threads: int | None,
    score_threshold: float | None,
    crop: Rect | None,
    full_frame: bool,
    overwrite: bool,
) -> None:
    """Rank the findings in a video or a folder of frames. Run it again to resume."""
    from ..review.review import OUTPUTS
    from ..review.review import review as review_study

    loaded = load(model, engine=engine, threads=threads, score_threshold=score_threshold, crop=crop)
    summary = review_study(study, loaded, out, fps=fps, full_frame=full_frame, overwrite=overwrite)
    click.echo(
        f"{len(summary['findings'])} findings in {summary['frames']} frames "
        f"({summary['unusable']} unusable, {len(summary['unreadable'])} unreadable): "
        f"{click.format_filename(out / OUTPUTS[0])}"
    )
    if summary["damage"]:
        log.error("error: %s", summary["damage"])
    sys.exit(1 if summary["damage"] or summary["unreadable"] else 0)
