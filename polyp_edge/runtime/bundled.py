"""Where the models and recipes that come with the package are."""

from pathlib import Path

DEFAULT_MODEL = "polypedge-s"
ZOO = Path(__file__).resolve().parent.parent / "zoo"


def bundled_names() -> list[str]:
    return sorted(path.name.removesuffix(".int8.tflite") for path in ZOO.glob("*.int8.tflite"))


def recipe_names() -> list[str]:
    return sorted(path.stem for path in ZOO.glob("*.toml"))


def bundled_file(name: str, suffix: str) -> Path | None:
    """The packaged NAME.SUFFIX, or None if `name` is not one of ours."""
    return next((path for path in ZOO.iterdir() if path.name == f"{name}.{suffix}"), None)
