"""Pairing images with masks in the folder layouts that polyp datasets are published in."""

import os
import unicodedata
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from ..files import IMAGE_SUFFIXES, list_images, read_text, walk_images
from ..runtime.errors import DataError
from .samples import Dataset, Sample

IMAGE_FOLDERS = ("images", "image", "original")
MASK_FOLDERS = ("masks", "mask", "ground truth")


def find_datasets(root: Path) -> list[Dataset]:
    """Every set of images with masks in or below `root`. An image with no mask is an error."""
    datasets = []
    folders = dict(walk_images(root))
    for folder, images in folders.items():
        if _is_mask_folder(folder):
            continue
        if folder.name.casefold() in IMAGE_FOLDERS:
            beside = [f for f in folders if f.parent == folder.parent and _is_mask_folder(f)]
            masks = [mask for mask_folder in beside for mask in folders[mask_folder]]
            datasets.append(Dataset(_name(folder.parent), _pair(images, masks)))
        else:
            datasets.append(Dataset(_name(folder), _pair(*_split_flat(images))))
    if not datasets:
        raise DataError(f"{root}: holds no dataset; expected images/ and masks/ folders")
    return datasets


def declared_frames(folder: Path, polyp: bool) -> Dataset:
    """Frames that the user says all show a polyp, or all show none."""
    samples = [Sample(path, declared_polyp=polyp) for path in list_images(folder)]
    return Dataset(_name(folder), samples)


def find_images(root: Path) -> list[Path]:
    """The images in or below `root`, labelled or not, without any masks among them."""
    folders = defaultdict(list)
    for path in list_images(root):
        folders[path.parent].append(path)
    kept = [paths for folder, paths in folders.items() if not _is_mask_folder(folder)]
    return [path for paths in kept for path in _split_flat(paths)[0]]


def stem_key(stem: str) -> str:
    """A file's stem as it compares across file systems."""
    return unicodedata.normalize("NFC", stem).casefold()


def listed_key(name: str) -> str:
    """The `stem_key` of an image that a list names, with or without its folder and suffix."""
    path = PureWindowsPath(name.strip())  # which splits at either kind of slash
    return stem_key(path.stem if path.suffix.lower() in IMAGE_SUFFIXES else path.name)


def keep_listed(datasets: list[Dataset], listing: Path) -> list[Dataset]:
    """Only the images that `listing` names, one a line."""
    wanted = {listed_key(line) for line in read_text(listing).splitlines() if line.strip()}
    kept = [
        Dataset(dataset.name, [s for s in dataset.samples if stem_key(s.image.stem) in wanted])
        for dataset in datasets
    ]
    missing = wanted - {stem_key(s.image.stem) for dataset in kept for s in dataset.samples}
    if missing or not wanted:
        raise DataError(
            f"{listing}: names {min(missing, default='nothing')}, which is no image here"
        )
    return [dataset for dataset in kept if dataset.samples]


def by_stem(paths: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in paths:
        if (other := found.setdefault(stem_key(path.stem), path)) != path:
            raise DataError(f"{path}: has the same name as {other}; keep one of them")
    return found


def _pair(images: list[Path], masks: list[Path]) -> list[Sample]:
    mask_of = by_stem(masks)
    samples = []
    for stem, image in by_stem(images).items():
        mask = mask_of.get(stem) or mask_of.get(f"p{stem}")
        if mask is None:
            raise DataError(
                f"{image}: has no mask; put it in images/ with masks/{image.stem}.png beside "
                "that, or pass its folder as --polyp-free if it shows no polyp"
            )
        samples.append(Sample(image, mask))
    return samples


def _split_flat(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """CVC-ColonDB keeps the image N, its mask pN and its contour cpN in one folder."""
    stems = {stem_key(path.stem) for path in paths}
    masks = {f"p{stem}" for stem in stems}
    labels = masks | {f"cp{stem}" for stem in stems}
    return (
        [path for path in paths if stem_key(path.stem) not in labels],
        [path for path in paths if stem_key(path.stem) in masks],
    )


def _is_mask_folder(folder: Path) -> bool:
    return folder.name.casefold() in MASK_FOLDERS


def _name(folder: Path) -> str:
    return os.path.basename(os.path.abspath(folder))
