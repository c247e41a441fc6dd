"""A recipe: the TOML file that says what network to build and how to train it."""

import difflib
import math
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from .files import read_text
from .runtime.anchors import AnchorLevel
from .runtime.bundled import ZOO, bundled_file
from .runtime.errors import SettingError, reason

Chance = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Network(_Section):
    architecture: Literal["polypedge"]
    input_size: int = Field(ge=64, le=1024, multiple_of=32)
    pretrained: bool
    pyramid_channels: int = Field(ge=1, le=512)
    mask_channels: int = Field(ge=0, le=512)  # 0 leaves the mask head out
    anchor_sizes: list[Annotated[list[Positive], Field(min_length=1)]] = Field(
        min_length=3, max_length=3
    )
    anchor_ratios: list[Positive] = Field(min_length=1)

    def anchor_levels(self) -> list[AnchorLevel]:
        roots = [math.sqrt(ratio) for ratio in self.anchor_ratios]
        return [
            AnchorLevel(
                self.input_size // stride,
                [[round(size * r, 5), round(size / r, 5)] for size in sizes for r in roots],
            )
            for stride, sizes in zip((8, 16, 32), self.anchor_sizes, strict=True)
        ]


class Training(_Section):
    seed: int = Field(ge=0, lt=2**32)
    epochs: int = Field(ge=1)
    batch_size: int = Field(ge=2, le=1024)
    polyp_free_per_batch: int = Field(ge=0)
    learning_rate: Positive
    fine_tune_learning_rate: Positive
    weight_decay: float = Field(ge=0)
    frozen_stages: int = Field(ge=0, le=4)
    validation_fraction: float = Field(gt=0, le=0.5)


class Augment(_Section):
    zoom_out: float = Field(gt=0.1, le=1)
    zoom_in: float = Field(ge=1, le=4)
    rotate: Chance
    paste_into_polyp_free: Chance
    paste_into_polyp: Chance
    crop_away_polyp: Chance
    colour: Chance
    colour_exchange: Chance
    blur: Chance
    noise: Chance
    furniture: Chance


class Recipe(_Section):
    name: str = Field(pattern=r"^\w[\w.-]*$", max_length=80)
    network: Network
    training: Training
    augment: Augment

    def changed(self, section: str, **values: object) -> "Recipe":
        return self.model_copy(update={section: getattr(self, section).model_copy(update=values)})


def load_recipe(name_or_path: str) -> Recipe:
    """A bundled recipe, or a TOML file. `base = "NAME"` in a file fills in what it leaves out."""
    path = bundled_file(name_or_path, "toml") or Path(name_or_path)
    values = _read(path)
    if "base" in values:
        base = bundled_file(str(values["base"]), "toml")
        if base is None:
            raise SettingError(f"{path}: base must be one of {_names()}, not {values['base']!r}")
        del values["base"]
        for key, value in _read(base).items():
            own = values.setdefault(key, value)
            if isinstance(own, dict) and isinstance(value, dict):
                values[key] = value | own
    return parse_recipe(values, path)


def parse_recipe(values: object, origin: Path) -> Recipe:
    try:
        recipe = Recipe.model_validate(values)
    except ValidationError as error:
        raise SettingError(f"{origin}: {_explain(error)}") from None
    if recipe.training.polyp_free_per_batch >= recipe.training.batch_size:
        raise SettingError(f"{origin}: training.polyp_free_per_batch must be below batch_size")
    return recipe


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise SettingError(f"{path}: neither a recipe file nor one of {_names()}")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path}: is not valid TOML: {reason(error)}") from error


def _explain(error: ValidationError) -> str:
    """One problem; an unknown key first, since a mistyped key also leaves one missing."""
    problem = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg']}"
    sections: dict[str, type[_Section]] = {
        "": Recipe,
        "network.": Network,
        "training.": Training,
        "augment.": Augment,
    }
    known = [prefix + name for prefix, part in sections.items() for name in part.model_fields]
    close = difflib.get_close_matches(key, known, n=1)
    return f"unknown key {key}" + (f"; did you mean {close[0]}?" if close else "")


def _names() -> str:
    return ", ".join(sorted(path.stem for path in ZOO.glob("*.toml")))
