"""The keys of a recipe. A key's default must not change, since stored recipes rely on it."""

import math
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from ..runtime.anchors import AnchorLevel

Chance = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Sizes = Annotated[list[Positive], Field(min_length=1)]
Channels = Annotated[int, Field(ge=1, le=512)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class PolypEdge(Section):
    STAGES: ClassVar[int] = 4  # that can be frozen

    architecture: Literal["polypedge"]
    input_size: int = Field(ge=64, le=1024, multiple_of=32)
    pretrained: bool
    encoder_blocks: list[Annotated[int, Field(ge=1, le=6)]] = Field(
        default=[6, 6], min_length=2, max_length=2
    )
    pyramid_channels: Channels
    pyramid_blocks: list[Annotated[int, Field(ge=0, le=6)]] = Field(
        default=[0, 0, 0], min_length=3, max_length=3
    )
    mask_channels: int = Field(ge=0, le=512)  # 0 leaves the mask head out
    anchor_sizes: list[Sizes] = Field(min_length=3, max_length=3)
    anchor_ratios: Sizes

    def anchor_levels(self) -> list[AnchorLevel]:
        cells = [self.input_size // stride for stride in (8, 16, 32)]
        return _levels(cells, self.anchor_sizes, self.anchor_ratios)


class MobilePolypNet(Section):
    STAGES: ClassVar[int] = 0

    architecture: Literal["mobile-polypnet"]
    input_size: int = Field(ge=32, le=1024, multiple_of=32)
    variant: Literal["base", "maxpool", "convskip", "pt", "dropout"]
    pretrained: bool  # only "pt" has anything to fetch

    def anchor_levels(self) -> list[AnchorLevel]:
        return []


class HybSsdNet(Section):
    STAGES: ClassVar[int] = 1

    architecture: Literal["hyb-ssdnet"]
    input_size: int = Field(ge=75, le=1024)
    pretrained: bool
    taps: Literal["a-a", "stem-a", "stem-a-a"]
    weighting: bool
    normalisation: Literal["none", "batch", "l2"]
    fusion: Literal["concatenate", "sum", "average"]
    l2_weight: float = Field(ge=0)
    pyramid_channels: list[Channels] = Field(min_length=6, max_length=6)
    anchor_sizes: list[Sizes] = Field(min_length=6, max_length=6)
    anchor_ratios: Sizes

    def anchor_levels(self) -> list[AnchorLevel]:
        first = (self.input_size - 19) // 8  # what Inception-v4's unpadded stem leaves
        cells = [math.ceil(first / 2**level) for level in range(5)]
        return _levels([*cells, 1], self.anchor_sizes, self.anchor_ratios)


class Teacher(Section):
    STAGES: ClassVar[int] = 12

    architecture: Literal["teacher"]
    input_size: int = Field(ge=56, le=1036, multiple_of=14)
    pretrained: bool

    def anchor_levels(self) -> list[AnchorLevel]:
        return []


Network = PolypEdge | MobilePolypNet | HybSsdNet | Teacher


class Training(Section):
    seed: int = Field(ge=0, lt=2**32)
    epochs: int = Field(ge=1)
    steps_per_epoch: int = Field(default=0, ge=0)  # 0 is one pass over the polyp images
    patience: int = Field(default=0, ge=0)  # epochs without a better model; 0 never stops early
    validations: int = Field(default=20, ge=1)
    batch_size: int = Field(ge=2, le=1024)
    polyp_free_per_batch: int = Field(ge=0)
    schedule: Literal["cosine", "constant", "steps"] = "cosine"
    learning_rate: Positive
    fine_tune_learning_rate: Positive
    encoder_rate: Positive = 1.0  # the pretrained layers' share of the learning rate
    weight_decay: float = Field(ge=0)
    clip_norm: float = Field(default=5.0, ge=0)  # 0 leaves gradients alone
    averaging: Chance = 0.0  # the share of the run so far that the saved weights average over
    hint_weight: float = Field(default=0.0, ge=0)  # of the loss on a teacher's features
    frame_weight: float = Field(default=0.0, ge=0)  # of the loss on each frame's best score
    peak_weight: float = Field(default=0.0, ge=0)  # of the loss on outlying activations
    frozen_stages: int = Field(ge=0)
    validation_fraction: float = Field(gt=0, le=0.5)
    polyp_free_validation_fraction: float = Field(default=0.0, ge=0, le=0.5)  # 0 is the same


class Augment(Section):
    flip: bool = True  # and turn by quarters
    jitter: bool = True  # stretch and shift a little
    zoom_out: float = Field(default=1.0, gt=0.1, le=1)
    zoom_in: float = Field(default=1.0, ge=1, le=4)
    rotate: Chance = 0.0
    max_angle: float = Field(default=180.0, gt=0, le=180)
    warp: Chance = 0.0
    inset: Chance = 0.0
    paste_into_polyp_free: Chance = 0.0
    paste_into_polyp: Chance = 0.0
    crop_away_polyp: Chance = 0.0
    colour: Chance = 0.0
    colour_exchange: Chance = 0.0
    shade: Chance = 0.0
    blur: Chance = 0.0
    gaussian_blur: Chance = 0.0
    noise: Chance = 0.0
    residue: Chance = 0.0
    lump: Chance = 0.0
    glare: Chance = 0.0
    dye: Chance = 0.0
    furniture: Chance = 0.0


class Recipe(Section):
    name: str = Field(pattern=r"^\w[\w.-]*$", max_length=80)
    network: Network = Field(discriminator="architecture")
    training: Training
    augment: Augment

    def changed(self, section: str, **values: object) -> "Recipe":
        return self.model_copy(update={section: getattr(self, section).model_copy(update=values)})


def _levels(
    cells: Sequence[int], sizes: Sequence[Sequence[float]], ratios: Sequence[float]
) -> list[AnchorLevel]:
    roots = [math.sqrt(ratio) for ratio in ratios]
    return [
        AnchorLevel(side, [[round(s * r, 5), round(s / r, 5)] for s in own for r in roots])
        for side, own in zip(cells, sizes, strict=True)
    ]
