"""Search a study, resumably, and write its page, table and JSON."""

import json
import logging
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..files import refuse_overwrite, write_whole, writing
from ..runtime.errors import ImageError, VideoError
from ..runtime.model import Model
from ..tables import to_csv
from .findings import Finding, Tally
from .journal import Journal
from .page import render
from .study import Study, open_study
from .thumbnails import make_thumbnail

log = logging.getLogger(__name__)
FORMAT_VERSION = 1
OUTPUTS = ("review.html", "findings.csv", "findings.json")
JOURNAL = ".review-progress.jsonl"
_FIELDS = ("id", "score", "frames", "start", "end", "first_frame", "last_frame")
_BEST = ("best_frame", "best_time", "file")
_EDGES = ("left", "top", "right", "bottom")


def review(
    path: Path, model: Model, out: Path, *, fps: float, full_frame: bool, overwrite: bool
) -> dict[str, Any]:
    """Returns what findings.json holds. Called again after a kill, it goes on where it was."""
    refuse_overwrite([out / name for name in OUTPUTS], overwrite or (out / JOURNAL).exists())
    study = open_study(path, fps)
    settings = [model.info.sha256, model.score_threshold, model.crop, fps, full_frame]
    identity = {"format_version": FORMAT_VERSION, "study": study.fingerprint, "settings": settings}
    with closing(Journal(out / JOURNAL, identity, overwrite)) as journal:
        tally = Tally()
        for place, entry in journal.replay():
            for found in tally.add(entry):
                found.place = place
        if tally.frames:
            log.info("resuming after %d frames", tally.frames)
        damage = None
        try:
            _search(study, model, tally, journal, full_frame)
        except VideoError as error:
            if not tally.frames:
                journal.remove()
                raise
            damage = str(error)
        rows = [_row(rank, found) for rank, found in enumerate(tally.ranked(), 1)]
        summary = {
            "format_version": FORMAT_VERSION,
            "study": os.path.basename(os.path.abspath(path)),
            "model": model.info.name,
            "score_threshold": model.score_threshold,
            "frames": tally.frames,
            "unusable": tally.unusable,
            "unreadable": tally.unreadable,
            "damage": damage and damage.replace(str(path), path.name),
            "findings": rows,
        }
        page, table, listing = (out / name for name in OUTPUTS)
        with writing(page) as file:
            for piece in render(summary, tally, journal.read):
                file.write(piece.encode(errors="backslashreplace"))
        write_whole(table, to_csv(["rank", *_FIELDS, *_BEST, *_EDGES], rows))
        write_whole(listing, json.dumps(summary).encode())
        journal.remove()
    return summary


def _search(study: Study, model: Model, tally: Tally, journal: Journal, full_frame: bool) -> None:
    frames = study.frames_from(tally.frames)
    for frame in tqdm(frames, total=study.length, initial=tally.frames, unit="frame", disable=None):
        entry: dict[str, Any] = {"time": frame.timestamp, "file": frame.name}
        try:
            pixels = frame.read()
        except ImageError as error:
            log.error("error: %s", error)
            entry["error"] = str(error).removeprefix(os.path.join(study.path, ""))
            improved = tally.add(entry)
        else:
            result = model.predict(pixels)
            entry |= result.to_dict()
            if improved := tally.add(entry):
                entry["thumbnail"], entry["shown"] = make_thumbnail(pixels, result, full_frame)
        place = journal.append(entry)
        for found in improved:
            found.place = place


def _row(rank: int, found: Finding) -> dict[str, Any]:
    fields = {name: getattr(found, name) for name in _FIELDS + _BEST}
    return {"rank": rank, **fields, **dict(zip(_EDGES, found.box, strict=True))}
