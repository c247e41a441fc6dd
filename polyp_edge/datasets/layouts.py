"""Pairing images with their labels, in the layouts that datasets are published in."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..files import is_image, read_text, walk_files
from ..runtime.errors import DataError
from .annotations import polyp_classes
from .box_files import BoxFiles
from .names import by_stem, listed_key, stem_key
from .samples import Dataset, Sample

IMAGE_FOLDERS = {"images", "image", "original", "jpegimages"}
MASK_FOLDERS = {"masks", "mask", "ground truth", "ground_truth", "groundtruth"}
LABEL_FOLDERS = MASK_FOLDERS | {"labels", "annotations"}

Parts = tuple[str, ...]  # a folder's path below the root


class _Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = {
            folder.relative_to(root).parts: [folder / name for name in names]
            for folder, names in walk_files(root)
        }

    def image_folders(self) -> Iterator[tuple[Parts, list[Path], list[Path]]]:
        """Each folder of pictures that are not labels: its images, and any masks among them."""
        for parts, paths in self.files.items():
            pictures = [path for path in paths if is_image(path.name)]
            if pictures and not LABEL_FOLDERS & {part.casefold() for part in parts}:
                apart = any(map(self._holds_masks, self.label_folders(parts)))
                yield (parts, pictures, []) if apart else (parts, *_split_flat(pictures))

    def label_folders(self, parts: Parts) -> Iterator[Parts]:
        """labels/ inside the folder, and the folder's twins: images/train has labels/train."""
        for other in self.files:
            changed = [i for i, name in enumerate(other) if parts[i : i + 1] != (name,)]
            if len(changed) != 1 or len(other) < len(parts):
                continue
            at = changed[0]
            if other[at].casefold() in LABEL_FOLDERS and self._stands_for_images(parts, at):
                yield other

    def files_around(self, parts: Parts) -> list[Path]:
        """The files of the folders above, and of their annotations/ folders, nearest first."""
        return [
            path
            for depth in range(len(parts), -1, -1)
            for other, paths in self.files.items()
            if other == parts[:depth]
            or (other and other[:-1] == parts[:depth] and other[-1].casefold() == "annotations")
            for path in paths
        ]

    def name(self, parts: Parts) -> str:
        named = [part for part in parts if part.casefold() not in IMAGE_FOLDERS]
        return named[-1] if named else _name(self.root)

    def _holds_masks(self, parts: Parts) -> bool:
        return any(is_image(path.name) for path in self.files[parts])

    def _stands_for_images(self, parts: Parts, at: int) -> bool:
        """Beside images/ and masks/, another folder has no claim on those masks."""
        if at == len(parts) or parts[at].casefold() in IMAGE_FOLDERS:
            return True
        beside = {
            other[at].casefold() for other in self.files if other[at:] and other[:at] == parts[:at]
        }
        return not beside & IMAGE_FOLDERS


def find_datasets(root: Path) -> list[Dataset]:
    """Every set of labelled images in or below `root`. An image with no label is an error."""
    tree = _Tree(root)
    datasets = []
    for parts, images, masks in tree.image_folders():
        labels = [path for folder in tree.label_folders(parts) for path in tree.files[folder]]
        masks += [path for path in labels if is_image(path.name)]
        box_files = BoxFiles([*labels, *tree.files[parts]], tree.files_around(parts))
        datasets.append(Dataset(tree.name(parts), _pair(images, masks, box_files)))
    if not datasets:
        raise DataError(f"{root}: holds no dataset; expected images/ and masks/ folders")
    return datasets


def declared_frames(folder: Path, polyp: bool) -> Dataset:
    """Frames that the user says all show a polyp, or all show none."""
    return Dataset(_name(folder), [Sample(p, declared_polyp=polyp) for p in find_images(folder)])


def find_images(root: Path) -> list[Path]:
    """The images in or below `root`, labelled or not, without any masks among them."""
    found = [path for _, images, _ in _Tree(root).image_folders() for path in images]
    if not found:
        raise DataError(f"{root}: holds no images (JPEG, PNG, TIFF, BMP or WebP)")
    return found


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


def _pair(images: list[Path], masks: list[Path], box_files: BoxFiles) -> list[Sample]:
    """A mask, if there is one, wins over boxes."""
    image_of, mask_of = by_stem(images), by_stem(masks)
    samples, annotations = {}, {}
    for stem, image in image_of.items():
        names = [stem, *(name for name in (f"p{stem}", f"{stem}_mask") if name not in image_of)]
        if mask := next((mask_of[name] for name in names if name in mask_of), None):
            samples[image] = Sample(image, mask)
        elif annotation := box_files.find(image):
            annotations[image] = annotation
        else:
            raise DataError(
                f"{image}: has no mask or boxes; a dataset folder holds images/ and masks/, "
                "and frames with no polyp go under --polyp-free"
            )
    classes = polyp_classes(list(annotations.values()))
    return [samples.get(i) or Sample(i, boxes=annotations[i].keep(classes)) for i in images]


def _split_flat(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """CVC-ColonDB keeps the image N, its mask pN and its contour cpN in one folder."""
    stems = {stem_key(path.stem) for path in paths}
    masks = {f"p{stem}" for stem in stems}
    labels = masks | {f"cp{stem}" for stem in stems}
    return (
        [path for path in paths if stem_key(path.stem) not in labels],
        [path for path in paths if stem_key(path.stem) in masks],
    )


def _name(folder: Path) -> str:
    return os.path.basename(os.path.abspath(folder))
