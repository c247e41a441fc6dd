"""Box annotation formats: COCO JSON, Kvasir's JSON, Pascal VOC XML and YOLO text."""

import contextlib
import json
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from ..files import read_text
from ..runtime.errors import DataError, reason
from .samples import Boxes

log = logging.getLogger(__name__)
_POLYP = re.compile(r"pol[iy]p|adenoma|hyperplas|serrated|neoplas|sessile|peduncul")
_DENIED = re.compile(r"\b(no|non|not)[\W_]*pol[iy]p|pol[iy]p[\W_]*free")


@dataclass(frozen=True)
class Annotation:
    """One image's boxes of every class, as (class name, xyxy)."""

    file: Path
    size: list[float] | None = None
    relative: bool = False
    objects: list[tuple[str, list[float]]] = field(default_factory=list)

    def add(self, name: object, corners: list[Any]) -> None:
        self.objects.append((str(name).strip().casefold(), [float(value) for value in corners]))

    def keep(self, classes: set[str]) -> Boxes:
        xyxy = [box for name, box in self.objects if name in classes]
        return Boxes(str(self.file), xyxy, self.size, self.relative)


def polyp_classes(annotations: list[Annotation]) -> set[str]:
    """The only class; or every class if all name polyps; or else those beside a plain "polyp"."""
    names = {name for annotation in annotations for name, _ in annotation.objects}
    names = {name for name in names if not _DENIED.search(name)}
    polyps = set(filter(_POLYP.search, names))
    if len(names) <= 1 or polyps == names:
        return names
    file = annotations[0].file
    if not polyps & {"polyp", "polyps"}:
        raise DataError(
            f"{file}: has the classes {', '.join(sorted(names))}; name the one for polyps 'polyp' "
            "(for YOLO, in classes.txt or data.yaml)"
        )
    log.warning("%s: not counted as polyps: %s", file.parent, ", ".join(sorted(names - polyps)))
    return polyps


def read_json(path: Path) -> list[tuple[str, Annotation]]:
    """Each image's name and boxes from a COCO or Kvasir file; nothing from any other JSON."""
    with _parsing(path, "COCO or Kvasir JSON"):
        content = json.loads(read_text(path))
        if not isinstance(content, dict):
            return []
        if "images" in content and "annotations" in content:
            return _coco(path, content)
        listed = {k: v for k, v in content.items() if isinstance(v, dict) and "bbox" in v}
        return [(name, _kvasir(path, entry)) for name, entry in listed.items()]


def read_voc(path: Path) -> Annotation:
    with _parsing(path, "Pascal VOC XML"):
        root = ElementTree.fromstring(path.read_bytes())
        if root.tag != "annotation":
            raise ValueError(f"its root element is <{root.tag}>")
        annotation = Annotation(
            path, _size(root.findtext("size/width"), root.findtext("size/height"))
        )
        for item in root.findall("object"):
            annotation.add(
                item.findtext("name"), [item.findtext(f"bndbox/{key}") for key in _CORNERS]
            )
        return annotation


def read_yolo(path: Path, names: dict[int, str]) -> Annotation:
    """Lines of `class cx cy w h`, or of a class and a polygon, all from 0 to 1."""
    annotation = Annotation(path, relative=True)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not line.strip():
            continue
        with _parsing(path, f"YOLO text (line {number})"):
            label, *values = map(float, line.split())
            if len(values) == 4:
                x, y, w, h = values
                corners = [x - w / 2, y - h / 2, x + w / 2, y + h / 2]
            elif len(values) >= 6 and len(values) % 2 == 0:
                corners = [pick(values[axis::2]) for pick in (min, max) for axis in (0, 1)]
            else:
                raise ValueError("expected a class and then cx, cy, width and height")
            annotation.add(names.get(int(label), int(label)), corners)
    return annotation


def read_class_names(path: Path) -> dict[int, str]:
    """From LabelImg's classes.txt, or the `names` of an Ultralytics YAML file."""
    with _parsing(path, "a list of classes"):
        if path.suffix.casefold() == ".txt":
            return dict(enumerate(read_text(path).splitlines()))
        names = yaml.safe_load(read_text(path)).get("names", [])
        return dict(names if isinstance(names, dict) else enumerate(names))


_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def _coco(path: Path, content: dict[str, Any]) -> list[tuple[str, Annotation]]:
    names = {category["id"]: category["name"] for category in content.get("categories", [])}
    found = {
        image["id"]: (
            image["file_name"],
            Annotation(path, _size(image.get("width"), image.get("height"))),
        )
        for image in content["images"]
    }
    for item in content["annotations"]:
        x, y, w, h = map(float, item["bbox"])
        label = item.get("category_id")
        found[item["image_id"]][1].add(names.get(label, label), [x, y, x + w, y + h])
    return list(found.values())


def _kvasir(path: Path, entry: dict[str, Any]) -> Annotation:
    annotation = Annotation(path, _size(entry.get("width"), entry.get("height")))
    for item in entry["bbox"]:
        annotation.add(item["label"], [item[key] for key in _CORNERS])
    return annotation


def _size(width: Any, height: Any) -> list[float] | None:
    size = [float(width or 0), float(height or 0)]
    return size if all(size) else None


@contextlib.contextmanager
def _parsing(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise DataError(f"{path}: is not valid {kind}: nothing is there for {error}") from error
    except (
        ValueError,
        TypeError,
        AttributeError,
        OverflowError,
        ElementTree.ParseError,
        yaml.YAMLError,
    ) as error:
        raise DataError(f"{path}: is not valid {kind}: {reason(error)}") from error
