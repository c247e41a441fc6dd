"""Find the annotation that belongs to an image."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PureWindowsPath

from ..runtime.errors import DataError
from .annotations import Annotation, read_class_names, read_json, read_voc, read_yolo
from .names import listed_key, stem_key

Listing = dict[str, list[tuple[str, Annotation]]]  # by stem: each entry's name and boxes


def read_listing(path: Path) -> Listing:
    listing = defaultdict(list)
    for name, annotation in read_json(path):
        listing[listed_key(name)].append((name, annotation))
    return listing


class BoxFiles:
    """The annotations of one folder of images. Files are read only when an image needs them."""

    def __init__(
        self, near: list[Path], around: list[Path], listings: Callable[[Path], Listing]
    ) -> None:
        """`near` may be one image's own file; `around` may list many images, or the classes."""
        self._around, self._listings = [*near, *around], listings
        self._own = {(stem_key(path.stem), path.suffix.casefold()): path for path in near}

    def find(self, image: Path) -> Annotation | None:
        stem = stem_key(image.stem)
        if path := self._own.get((stem, ".xml")):
            return read_voc(path)
        if path := self._own.get((stem, ".txt")):
            return read_yolo(path, self._class_names)
        entries = [entry for listing in self._listed for entry in listing.get(stem, [])]
        ranked = [(_fit(image, name, found), found) for name, found in entries]
        best = [found for fit, found in ranked if fit == max(fit for fit, _ in ranked)]
        if other := next((found for found in best if found.objects != best[0].objects), None):
            raise DataError(f"{image}: has different boxes in {best[0].file} and {other.file}")
        return best[0] if best else None

    @cached_property
    def _listed(self) -> list[Listing]:
        paths = dict.fromkeys(self._around)
        return [self._listings(path) for path in paths if path.suffix.casefold() == ".json"]

    @cached_property
    def _class_names(self) -> dict[int, str]:
        lists = ("classes.txt", "data.yaml", "dataset.yaml")
        found = (read_class_names(path) for path in self._around if path.name.casefold() in lists)
        return next(filter(None, found), {})


def _fit(image: Path, name: str, annotation: Annotation) -> tuple[bool, bool]:
    """For images of one name in several folders: does the entry, or its file, name this one's?"""
    folder = stem_key(image.parent.name)
    return stem_key(PureWindowsPath(name).parent.name) == folder, folder in stem_key(
        annotation.file.stem
    )
