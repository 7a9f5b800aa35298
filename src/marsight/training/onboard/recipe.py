"""The recipe of the onboard model."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from marsight.settings import Settings
from marsight.training.recipe import Recipe, Side


class LossWeights(Settings):
    terrain: NonNegativeFloat
    overlap: NonNegativeFloat
    is_terrain: NonNegativeFloat
    hazard_shares: NonNegativeFloat
    tracks: NonNegativeFloat
    scene: NonNegativeFloat
    topic: NonNegativeFloat
    damage: NonNegativeFloat
    frame_distillation: NonNegativeFloat
    patch_distillation: NonNegativeFloat


class OnboardRecipe(Recipe):
    """The keys are explained in recipes/onboard.yaml."""

    task = "onboard"
    free_keys: ClassVar[set[str]] = {"checkpoint_every", "max_missed", "max_int8_loss", "panorama_side", "finish"}

    backbone: str
    pretrained: bool
    teacher: str | None
    width: Annotated[int, Field(ge=1, le=1024)]
    embedding: Annotated[int, Field(ge=4, le=1024)]
    sides: Annotated[tuple[Side, ...], Field(min_length=1)]
    panorama_side: Side
    steps: PositiveInt
    finish: Annotated[float, Field(ge=0, le=10)]
    batch: Annotated[int, Field(ge=2)]
    learning_rate: PositiveFloat
    weight_decay: NonNegativeFloat
    losses: LossWeights
    checkpoint_every: PositiveInt
    max_missed: Annotated[float, Field(ge=0, le=1)]
    max_int8_loss: NonNegativeFloat
    seed: NonNegativeInt

    @property
    def all_steps(self) -> int:
        return self.steps + round(self.finish * self.steps)

    @property
    def learned_embedding(self) -> int:
        """The part of the embedding that is trained. The rest is the frozen encoder's."""
        return max(3, self.embedding // 6)
