"""A dataset's folders: which hold images, and where their labels may be."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..files import is_image, walk_files
from .names import stem_key

IMAGE_FOLDERS = {"images", "image", "original", "jpegimages"}
MASK_FOLDERS = {"masks", "mask", "ground truth", "ground_truth", "groundtruth"}
LABEL_FOLDERS = MASK_FOLDERS | {"labels", "annotations"}

Parts = tuple[str, ...]  # a folder's path below the root


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = {
            folder.relative_to(root).parts: [folder / name for name in names]
            for folder, names in walk_files(root)
        }
        self._above_images = {p[:-1] for p in self.files if p and p[-1].casefold() in IMAGE_FOLDERS}
        # Label folders, by the path before and after the part that marks them.
        self._labels: dict[tuple[Parts, Parts], list[Parts]] = defaultdict(list)
        for parts in self.files:
            for at, name in enumerate(parts):
                if name.casefold() in LABEL_FOLDERS:
                    self._labels[parts[:at], parts[at + 1 :]].append(parts)

    def image_folders(self) -> Iterator[tuple[Parts, list[Path], list[Path]]]:
        """Each folder of pictures that are not labels: its images, and any masks among them."""
        for parts in self.files:
            pictures = self._pictures(parts)
            if pictures and not LABEL_FOLDERS & {part.casefold() for part in parts}:
                apart = any(map(self._pictures, self.label_folders(parts)))
                yield (parts, pictures, []) if apart else (parts, *_split_flat(pictures))

    def label_folders(self, parts: Parts) -> Iterator[Parts]:
        """labels/ inside the folder, and the folder's twins: images/train has labels/train."""
        yield from self._labels[parts, ()]
        for at, name in enumerate(parts):
            # Beside images/ and masks/, a third folder has no claim on those masks.
            if name.casefold() in IMAGE_FOLDERS or parts[:at] not in self._above_images:
                yield from self._labels[parts[:at], parts[at + 1 :]]

    def files_around(self, parts: Parts) -> list[Path]:
        """The files of the folders above, and of their annotations/ folders, nearest first."""
        folders = []
        for depth in range(len(parts), -1, -1):
            inside = self._labels[parts[:depth], ()]
            folders += [parts[:depth], *(p for p in inside if p[-1].casefold() == "annotations")]
        return [path for folder in folders for path in self.files[folder]]

    def name(self, parts: Parts) -> str:
        named = [part for part in parts if part.casefold() not in IMAGE_FOLDERS]
        return named[-1] if named else folder_name(self.root)

    def _pictures(self, parts: Parts) -> list[Path]:
        return [path for path in self.files[parts] if is_image(path.name)]


def folder_name(folder: Path) -> str:
    return os.path.basename(os.path.abspath(folder))


def _split_flat(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """CVC-ColonDB keeps the image N, its mask pN and its contour cpN in one folder."""
    stems = {stem_key(path.stem) for path in paths}
    masks = {f"p{stem}" for stem in stems}
    labels = masks | {f"cp{stem}" for stem in stems}
    return (
        [path for path in paths if stem_key(path.stem) not in labels],
        [path for path in paths if stem_key(path.stem) in masks],
    )
