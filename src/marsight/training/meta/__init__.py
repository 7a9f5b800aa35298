"""Meta-learning on `torch.func`. A new method is one file and one line in `METHODS`."""

from typing import Annotated

from pydantic import PositiveFloat, PositiveInt, field_validator

from marsight.networks.classifier import Scope
from marsight.settings import Settings, one_of
from marsight.training.loop import Schedule
from marsight.training.meta.fine_tuning import FineTuning
from marsight.training.meta.fomaml import Fomaml
from marsight.training.meta.maml import Maml
from marsight.training.meta.meta_baseline import MetaBaseline
from marsight.training.meta.method import Method
from marsight.training.meta.reptile import Reptile

METHODS: dict[str, type[Method]] = {
    "maml": Maml,
    "fomaml": Fomaml,
    "reptile": Reptile,
    "meta-baseline": MetaBaseline,
    "fine-tuning": FineTuning,
}


class MetaSettings(Settings):
    """The keys are explained in recipes/se-resnet-mtl.yaml."""

    method: Annotated[str, one_of(METHODS)]
    adapts: Scope
    first_stage: str | None
    shots: PositiveInt
    queries: PositiveInt
    inner_rate: PositiveFloat
    inner_steps: PositiveInt
    schedule: Schedule

    @field_validator("schedule")
    @classmethod
    def _needs_no_validation(cls, schedule: Schedule) -> Schedule:
        if schedule.watch != "train_loss" or schedule.keep not in ("train_loss", "last"):
            raise ValueError("meta-training has no validation: watch must be train_loss, and keep train_loss or last")
        return schedule
