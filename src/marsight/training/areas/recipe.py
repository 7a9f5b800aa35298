"""The recipe of a segmenter, an area classifier, or the hybrid of the two."""

from typing import Annotated, Self

from pydantic import NonNegativeInt, model_validator

from marsight.networks.classifier import BACKBONES
from marsight.networks.deeplab import BASES, OutputStride
from marsight.runtime.area import Limits
from marsight.settings import Settings, one_of
from marsight.training.loop import Schedule
from marsight.training.recipe import Recipe, Side
from marsight.training.views import Augmentation


class Segmenter(Settings):
    base: Annotated[str, one_of(BASES)]
    output_stride: OutputStride
    pretrained: bool
    schedule: Schedule


class AreaClassifier(Settings):
    backbone: Annotated[str, one_of(BACKBONES)]
    pretrained: bool
    schedule: Schedule


class AreaRecipe(Recipe):
    """The keys are explained in recipes/hybrid.yaml."""

    task = "areas"

    segmenter: Segmenter | None
    classifier: AreaClassifier | None
    limits: Limits
    side: Side
    augmentations: tuple[Augmentation, ...]
    mixed_precision: bool
    seed: NonNegativeInt

    @model_validator(mode="after")
    def _has_a_network(self) -> Self:
        if not (self.segmenter or self.classifier):
            raise ValueError("segmenter and classifier are both null, so there is nothing to train")
        return self
