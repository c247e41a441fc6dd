"""The sources that `predict` was given, and the names of their outputs."""

from pathlib import Path

from ..files import IMAGE_SUFFIXES, image_names
from ..runtime.errors import PolypEdgeError
from ..sources import VIDEO_SUFFIXES

IMAGE_ENDINGS = (".overlay.png", ".mask.png", ".json")
STREAM_ENDINGS = (".jsonl", ".overlay.mp4")


def expand(given: Path) -> dict[Path, Path]:
    """Each source, with its path below the folder that was given."""
    if not given.is_dir():
        return {given: Path(given.name)}
    found = image_names(given, IMAGE_SUFFIXES + VIDEO_SUFFIXES)
    names = [name for name in found if not name.endswith(IMAGE_ENDINGS + STREAM_ENDINGS)]
    if not names:
        raise PolypEdgeError(f"{given}: holds only this command's own outputs")
    return {given / name: Path(name) for name in names}


def output_stems(sources: dict[Path, Path]) -> dict[Path, str]:
    """A different name for each source's outputs, even where letter case is ignored."""
    stems: dict[Path, str] = {}
    uses: dict[str, int] = {}
    for source, relative in sources.items():
        stem = base = str(relative.parent / relative.stem)
        while stem.casefold() in uses:
            uses[base.casefold()] += 1
            stem = f"{base}-{uses[base.casefold()]}"
        uses[stem.casefold()] = 1
        stems[source] = stem
    return stems
