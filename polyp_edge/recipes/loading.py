"""Reading a recipe, with a message that names the key when it is wrong."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from ..files import read_text
from ..runtime.bundled import bundled_file, recipe_names
from ..runtime.errors import SettingError, reason
from .schema import Augment, Network, Recipe, Section, Training

_NETWORKS: dict[object, type[Section]] = {
    get_args(network.model_fields["architecture"].annotation)[0]: network
    for network in get_args(Network)
}


def load_recipe(name_or_path: str) -> Recipe:
    """A bundled recipe, or a TOML file. `base = "NAME"` in a file fills in what it leaves out."""
    path = bundled_file(name_or_path, "toml") or Path(name_or_path)
    return parse_recipe(_read(path), path)


def parse_recipe(values: object, origin: Path) -> Recipe:
    try:
        recipe = Recipe.model_validate(values)
    except ValidationError as error:
        raise SettingError(f"{origin}: {_explain(error)}") from None
    if recipe.training.polyp_free_per_batch >= recipe.training.batch_size:
        raise SettingError(f"{origin}: training.polyp_free_per_batch must be below batch_size")
    if recipe.training.frozen_stages > (most := recipe.network.STAGES):
        raise SettingError(f"{origin}: training.frozen_stages is at most {most} for this network")
    return recipe


def _read(path: Path) -> dict[str, Any]:
    names = ", ".join(recipe_names())
    if not path.is_file():
        raise SettingError(f"{path}: neither a recipe file nor one of {names}")
    try:
        values = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{path}: is not valid TOML: {reason(error)}") from error
    if (name := values.pop("base", None)) is not None:
        base = bundled_file(str(name), "toml")
        if base is None:
            raise SettingError(f"{path}: base must be one of {names}, not {name!r}")
        for key, value in _read(base).items():
            own = values.setdefault(key, value)
            if isinstance(own, dict) and isinstance(value, dict):
                values[key] = value | own
    return values


def _explain(error: ValidationError) -> str:
    """One problem; an unknown key first, since a mistyped key also leaves one missing."""
    problem = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    place = list(problem["loc"])
    sections: dict[str, type[Section]] = {"": Recipe, "training.": Training, "augment.": Augment}
    if place[:1] == ["network"] and len(place) > 1:  # pydantic puts the architecture second
        sections["network."] = _NETWORKS[place.pop(1)]
    key = ".".join(map(str, place))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg']}"
    known = [prefix + name for prefix, part in sections.items() for name in part.model_fields]
    close = difflib.get_close_matches(key, known, n=1)
    return f"unknown key {key}" + (f"; did you mean {close[0]}?" if close else "")
