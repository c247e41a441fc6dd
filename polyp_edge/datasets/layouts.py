"""Pairing images with their labels, in the layouts that datasets are published in."""

from functools import cache
from pathlib import Path

from ..files import is_image, read_text
from ..runtime.errors import DataError
from .annotations import polyp_classes
from .box_files import BoxFiles, read_listing
from .names import by_stem, listed_key, stem_key
from .samples import Dataset, Sample
from .tree import Tree, folder_name


def find_datasets(root: Path) -> list[Dataset]:
    """Every set of labelled images in or below `root`. An image with no label is an error."""
    tree = Tree(root)
    datasets, listings = [], cache(read_listing)
    for parts, images, masks in tree.image_folders():
        labels = [path for folder in tree.label_folders(parts) for path in tree.files[folder]]
        masks += [path for path in labels if is_image(path.name)]
        box_files = BoxFiles([*labels, *tree.files[parts]], tree.files_around(parts), listings)
        datasets.append(Dataset(tree.name(parts), _pair(images, masks, box_files)))
    if not datasets:
        raise DataError(f"{root}: holds no dataset; expected images/ and masks/ folders")
    return datasets


def declared_frames(folder: Path, polyp: bool) -> Dataset:
    """Frames that the user says all show a polyp, or all show none."""
    return Dataset(
        folder_name(folder), [Sample(p, declared_polyp=polyp) for p in find_images(folder)]
    )


def find_images(root: Path) -> list[Path]:
    """The images in or below `root`, labelled or not, without any masks among them."""
    found = [path for _, images, _ in Tree(root).image_folders() for path in images]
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
