"""What the model found in one image."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from PIL import Image

from . import drawing
from .arrays import Floats, Mask, Pixels, Rect
from .decode import scale_mask, scale_probabilities
from .errors import ImageError
from .images import Channels, ImageInput, read_image


@dataclass(frozen=True, eq=False)
class Result:
    boxes: Floats  # (N, 4) xyxy in the upright image's pixels, best first
    scores: Floats  # (N,)
    crop: Rect  # what the network looked at
    usable: bool  # False for a blank or no-signal frame, which is not a healthy one
    shape: tuple[int, int]  # the upright image's height and width
    logits: Floats | None = field(
        repr=False
    )  # the mask's, over the crop; None for a box-only model
    given_crop: bool  # whether the caller chose `crop`

    @cached_property
    def mask(self) -> Mask | None:
        """The polyps' pixels, (H, W). Empty when there is no box; None for a box-only model."""
        return None if self.logits is None else scale_mask(self.logits, self.crop, self.shape)

    def probabilities(self) -> Floats | None:
        """Each pixel's chance of being polyp, (H, W). `mask` is where it is above 0.5."""
        if self.logits is None:
            return None
        return scale_probabilities(self.logits, self.crop, self.shape)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the mask, ready for JSON."""
        return {
            "boxes": self.boxes.astype(float).round(2).tolist(),
            "scores": self.scores.astype(float).round(4).tolist(),
            "usable": self.usable,
            "crop": list(self.crop),
            "width": self.shape[1],
            "height": self.shape[0],
        }

    def overlay(
        self, image: ImageInput, *, channels: Channels = "rgb", full_frame: bool = False
    ) -> Image.Image:
        """The findings drawn on `image`, black outside the scope's field unless `full_frame`."""
        labels = [f"{score:.2f}" for score in self.scores]
        pixels = self.backdrop(image, channels, full_frame)
        return drawing.draw_findings(pixels, self.mask, self.boxes, labels)

    def backdrop(self, image: ImageInput, channels: Channels, full_frame: bool) -> Pixels:
        """What `overlay` draws on."""
        pixels = read_image(image, channels)
        if pixels.shape[:2] != self.shape:
            raise ImageError(
                f"the image is {pixels.shape[1]}x{pixels.shape[0]}, but this result is for one "
                f"of {self.shape[1]}x{self.shape[0]}"
            )
        if not full_frame:
            pixels = drawing.field_only(pixels, self.crop if self.given_crop else None)
        return pixels
