"""The recipe of a scene classifier."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from marsight.networks.classifier import BACKBONES, Scope
from marsight.networks.gates import Activation, GateStart
from marsight.runtime.preprocessing import Preprocessing
from marsight.settings import Settings, one_of
from marsight.training.loop import Schedule
from marsight.training.meta import MetaSettings
from marsight.training.recipe import Recipe, Side, merged, read_recipe
from marsight.training.views import Augmentation


class Gates(Settings):
    start: GateStart = "random"
    activation: Activation = "relu"
    reduction: PositiveInt = 16


class SceneRecipe(Recipe):
    """The keys are explained in recipes/resnet50.yaml and recipes/se-resnet-mtl.yaml."""

    task = "scenes"

    backbone: Annotated[str, one_of(BACKBONES)]
    pretrained: bool
    gates: Gates | None
    trains: Scope
    first_stage: str | None
    measure_batch_norm: bool
    side: Side
    augmentations: tuple[Augmentation, ...]
    views: PositiveInt | None
    pool: NonNegativeInt
    balance: bool
    label_smoothing: Annotated[float, Field(ge=0, lt=1)]
    schedule: Schedule
    mixed_precision: bool
    seed: NonNegativeInt
    meta: MetaSettings | None

    @field_validator("meta", mode="before")
    @classmethod
    def _papers_settings(cls, values: Any) -> Any:
        """Any classifier can be meta-trained, and needs only the keys that differ from the paper's."""
        if not isinstance(values, dict):
            return values
        # The paper's rates are for a head. On convolutions under frozen batch norm, they diverge in one step.
        body = {"schedule": {"body_rate": 0.01}} if values.get("adapts") == "everything" else {}
        return merged(merged(read_recipe("se-resnet-mtl")["meta"], body), values)

    @model_validator(mode="after")
    def _learns_its_body(self) -> Self:
        if not self.pretrained and (self.trains != "everything" or self.first_stage):
            raise ValueError("without pretrained weights, trains must be everything and first_stage null")
        return self

    @property
    def preprocessing(self) -> Preprocessing:
        return Preprocessing(method="rgb-imagenet", side=self.side)
