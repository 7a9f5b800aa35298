"""One supervised model of the experiment, and all that is measured on it. Nothing is computed before it is needed."""

from dataclasses import asdict, dataclass, field
from functools import cached_property

import numpy as np

from marsight.arrays import Floats
from marsight.datasets.sample import Dataset
from marsight.evaluation.embeddings import embed
from marsight.experiments.scenes.plan import Plan
from marsight.experiments.scenes.protocols import Trial
from marsight.experiments.stages import Record, Stages
from marsight.networks.classifier import Classifier
from marsight.networks.cost import Cost
from marsight.runtime.model import Model
from marsight.training.loop import History, best_epoch, stopped_early
from marsight.training.scenes.learning import build, learn_labels
from marsight.training.scenes.packing import Encoder
from marsight.training.scenes.recipe import SceneRecipe

PAPER_SIDE = 224


@dataclass(frozen=True)
class Bench:
    """What every stage shares."""

    stages: Stages
    plan: Plan
    dataset: Dataset
    trials: dict[str, Trial]


@dataclass
class Supervised:
    name: str
    bench: Bench
    recipe: SceneRecipe = field(init=False)

    def __post_init__(self) -> None:
        self.recipe, self.track = self.bench.plan.recipe(self.name), self.bench.stages.track(self.name)

    @cached_property
    def trained(self) -> tuple[Classifier, History]:
        stages, dataset = self.bench.stages, self.bench.dataset
        network = build(self.recipe, dataset)
        return network, learn_labels(
            network, self.recipe, dataset, stages.scratch(self.name), stages.devices, self.track
        )

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder.export(self.trained[0], self.recipe, self.bench.dataset, self.track)

    @cached_property
    def embeddings(self) -> dict[str, Floats]:
        """By trial, from the runtime."""
        known = {"val": self.encoder.held_out["val"], "known": self.encoder.held_out["test"]}
        others = {key: trial for key, trial in self.bench.trials.items() if key not in known}
        return known | {
            key: embed(Model(self.encoder.bare), trial.samples, self.track) for key, trial in others.items()
        }

    def measure(self) -> Record:
        network, history = self.trained
        schedule, full = self.recipe.schedule, SceneRecipe.load("resnet50").schedule.epochs
        return self.keep(self.name, network, self.recipe, self.encoder) | {
            "history": history,
            "kept_epoch": best_epoch(history, schedule.keep) + 1,
            "in_full": self.recipe.side == PAPER_SIDE and (stopped_early(history, schedule) or len(history) >= full),
            "cost": asdict(Cost.of(network, PAPER_SIDE)),
        }

    def keep(self, name: str, network: Classifier, recipe: SceneRecipe, encoder: Encoder) -> Record:
        """Write a model folder, and score it on the whole of val and test."""
        parts, scores = encoder.with_head(name, network, recipe, len(self.trained[1]))
        self.bench.stages.keep_model(parts, self.name if name != self.name and encoder is self.encoder else None)
        assert parts.scene is not None
        answers = np.array(parts.scene.classes)[parts.scene.logits(encoder.held_out["test"]).argmax(axis=1)]
        by_split = {split: evaluation.to_dict()["scene"] for split, evaluation in scores.items()}
        return {"recipe": recipe.model_dump(mode="json"), **by_split, "answers": answers.tolist()}
