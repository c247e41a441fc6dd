"""`polyp-edge predict` for a video file or a camera."""

import json
import logging
import signal
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ..runtime.live import Latest
from ..runtime.stream import Stream
from ..video.annotate import Targets, annotate
from ..video.camera import Camera
from ..video.reader import VideoFile
from ..video.window import Window

log = logging.getLogger(__name__)


def predict_video(path: Path, stream: Stream, targets: Targets, as_json: bool) -> None:
    video = VideoFile(path)
    frames = tqdm(video, total=video.frame_count, unit="frame", leave=False, disable=None)
    _report(annotate(str(path), frames, video.rate, stream, targets), as_json)


def predict_camera(
    camera: Camera, stream: Stream, targets: Targets, as_json: bool, show: bool
) -> None:
    """Runs until Ctrl-C, which finishes the outputs, or until the camera goes away."""
    log.info("%s: %s; Ctrl-C stops", camera.device, camera.mode)
    frames = Latest(camera)
    if show:
        targets = replace(targets, show=Window(on_close=frames.stop).show)
    handlers = {
        number: signal.signal(number, lambda *_: frames.stop())
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        _report(annotate(str(camera.device), frames, camera.rate, stream, targets), as_json)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        log.info("%s: dropped %d stale frames", camera.device, frames.dropped)


def _report(records: Generator[dict[str, Any], None, None], as_json: bool) -> None:
    """Every frame as JSON, or else each finding when it is confirmed."""
    frames, announced = 0, set()
    with closing(records):
        for record in records:
            frames += 1
            new = [found for found in record["findings"] if found["id"] not in announced]
            announced |= {found["id"] for found in new}
            source = click.format_filename(record["source"])
            if as_json:
                click.echo(json.dumps(record))
            for found in [] if as_json else new:
                tqdm.write(f"{source}: finding {found['id']} at {record['timestamp']:.2f} s")
    log.info("%d frames, %d confirmed findings", frames, len(announced))
