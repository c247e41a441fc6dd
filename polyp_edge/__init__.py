"""On-device polyp segmentation and detection: `polyp_edge.load().predict(image)`."""

from .runtime.errors import DataError, ImageError, ModelError, PolypEdgeError, SettingError
from .runtime.model import Model, load
from .runtime.result import Result

__version__ = "0.1.0"
__all__ = [
    "DataError",
    "ImageError",
    "Model",
    "ModelError",
    "PolypEdgeError",
    "Result",
    "SettingError",
    "load",
]
