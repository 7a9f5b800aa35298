"""Which models are trained, and how far each budget takes them."""

from dataclasses import dataclass
from typing import Any, Literal

from marsight.evaluation.few_shot import EPISODES
from marsight.experiments.stages import Budget
from marsight.networks.classifier import Scope
from marsight.networks.gates import ACTIVATIONS
from marsight.training.scenes.recipe import SceneRecipe

SHOTS = (1, 5)
META_METHODS = ("maml", "fomaml", "reptile", "meta-baseline")
LITERAL, TRAINED, TUNED = "se-resnet50", "se-resnet50-gates", "se-resnet50-tuned"
DINOV2 = "dinov2"
LIGHT = ("resnet18", "mobilenetv2", "efficientnet-b0", "shufflenetv2")
Changes = dict[str, Any]


def with_activation(reading: str, activation: str) -> str:
    return reading if activation == "relu" else f"{reading}-{activation}"


MODELS: dict[str, tuple[str, Changes]] = {
    **{name: (name, {}) for name in ("resnet50", *LIGHT)},
    **{
        with_activation(reading, activation): (reading, {"gates": {"activation": activation}})
        for reading in (LITERAL, TRAINED)
        for activation in ACTIVATIONS
    },
    **{name: (name, {}) for name in (TUNED, DINOV2, "resnet50-scratch")},
}
"""Each supervised model's bundled recipe, and what differs from it."""
ADAPTED = ("resnet50-scratch", "resnet50", LITERAL, TRAINED, TUNED, DINOV2, *LIGHT)
"""The models that are also scored on few-shot episodes."""


@dataclass(frozen=True)
class MetaRun:
    base: str
    method: str
    adapts: Scope = "head"

    @property
    def key(self) -> str:
        return self.method if self.adapts == "head" else f"{self.method}-{self.adapts}"

    @property
    def name(self) -> str:
        return f"{self.base}-{self.key}"


META_RUNS = (
    MetaRun("resnet50", "maml"),
    *(MetaRun(base, method) for base in (LITERAL, TRAINED) for method in META_METHODS),
    MetaRun(TRAINED, "maml", "gates"),
    MetaRun(TRAINED, "maml", "everything"),
    MetaRun(TUNED, "maml"),
    MetaRun(DINOV2, "maml"),
)


@dataclass(frozen=True)
class FewShot:
    episodes: int
    seeds: int
    changes: Changes
    """To the `meta` keys of se-resnet-mtl.yaml."""


@dataclass(frozen=True)
class Plan:
    every: Changes
    by_recipe: dict[str, Changes]
    few_shot: dict[Literal["head", "body"], FewShot]
    unseen_frames: int | None
    """Of each unseen class, at most."""

    def recipe(self, name: str) -> SceneRecipe:
        bundled, changes = MODELS[name]
        return SceneRecipe.load(bundled, changes, self.every, self.by_recipe.get(bundled, {}))

    def setting(self, run: MetaRun) -> FewShot:
        return self.few_shot["head" if run.adapts == "head" else "body"]

    def meta_recipe(self, run: MetaRun, shots: int) -> SceneRecipe:
        meta = {"method": run.method, "adapts": run.adapts, "shots": shots}
        return SceneRecipe.model_validate(
            self.recipe(run.base).model_dump() | {"meta": meta | self.setting(run).changes}
        )


def _epochs(count: int) -> Changes:
    return {"schedule": {"epochs": count}}


def _last_stage(epochs: int, tasks: int) -> Changes:
    """Through the whole network, one second-order task takes a quarter of a minute on two cores."""
    return {"first_stage": "layer4", "inner_steps": 1, "schedule": {"epochs": epochs, "batch": tasks}}


# Only `paper` needs a second host for ShuffleNetV2's weights. The tables say which models were pretrained.
_FROM_SCRATCH = {"pretrained": False, "trains": "everything", "measure_batch_norm": False}

BUDGET_NOTES: dict[Budget, str] = {
    "quick": "The quick budget only shows that everything runs: its frames are 64 pixels wide, and training is brief.",
    "cpu": "The cpu budget trains frozen networks in full, on four cached views of each frame. Those whose body "
    "learns are cut short, and MAML on the gates or on everything adapts the last stage alone, in one step.",
    "paper": "The paper budget is the paper's full setting. Each supervised model is trained once, and MAML on "
    "the gates or on everything takes one inner step.",
}
PLANS: dict[Budget, Plan] = {
    "quick": Plan(
        {"side": 64, "views": 1, "pool": 0, "schedule": {"epochs": 8, "batch": 32}},
        {"resnet50-scratch": _epochs(1), TRAINED: _epochs(1), TUNED: _epochs(1), DINOV2: _epochs(1)}
        | {"shufflenetv2": _FROM_SCRATCH | _epochs(2)},
        {"head": FewShot(100, 1, _epochs(5)), "body": FewShot(4, 1, _last_stage(1, 4))},
        12,
    ),
    "cpu": Plan(
        {"views": 4},
        {"resnet50-scratch": {"side": 128} | _epochs(30), TRAINED: _epochs(6), TUNED: _epochs(8), DINOV2: _epochs(4)}
        | {"shufflenetv2": _FROM_SCRATCH | _epochs(25)},
        {"head": FewShot(EPISODES, 3, {}), "body": FewShot(30, 1, _last_stage(5, 4))},
        60,
    ),
    "paper": Plan(
        {"views": None, "mixed_precision": False},
        {},
        {"head": FewShot(EPISODES, 3, {}), "body": FewShot(EPISODES, 3, {"inner_steps": 1})},
        None,
    ),
}
