"""A trained classifier becomes a model folder."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from marsight.arrays import Floats
from marsight.datasets.sample import Dataset
from marsight.datasets.scene_sets import scene_classes, widened
from marsight.evaluation import Evaluation
from marsight.evaluation.embeddings import embed, score_head
from marsight.networks.classifier import Classifier
from marsight.progress import Track
from marsight.runtime.folder import ModelParts
from marsight.runtime.model import Model
from marsight.runtime.scene import References, SceneHead
from marsight.training.card import versions, with_card
from marsight.training.export import to_onnx
from marsight.training.scene_head import calibrated, choose_references, remembering
from marsight.training.scenes.recipe import SceneRecipe


@dataclass(frozen=True)
class Encoder:
    """A classifier's body as the runtime runs it, with what it makes of a data set. Many heads can share it."""

    bare: ModelParts
    dataset: Dataset
    held_out: dict[str, Floats]
    """The embeddings of val, and of test if there is one."""
    references: References

    @classmethod
    def export(cls, network: Classifier, recipe: SceneRecipe, dataset: Dataset, track: Track) -> Self:
        graph = to_onnx(network.body.cpu(), (3, recipe.side, recipe.side), ["embedding"])
        model = Model(ModelParts("", graph, recipe.preprocessing, None, None, None))
        classes, train = scene_classes(dataset), dataset.part("train")
        labels = [classes.index(sample.label or "") for sample in train]
        chosen = choose_references(labels)
        references = References(embed(model, [train[index] for index in chosen], track), np.array(labels)[chosen])
        held_out = {split: embed(model, dataset.part(split), track) for split in dataset.splits if split != "train"}
        return cls(model.parts, dataset, held_out, references)

    def with_head(
        self, name: str, network: Classifier, recipe: SceneRecipe, epochs: int
    ) -> tuple[ModelParts, dict[str, Evaluation]]:
        """The whole model, and its scores by split. Only a temperature is fitted, which changes no answer."""
        dataset, classes = self.dataset, scene_classes(self.dataset)
        weights, bias = (values.detach().cpu().numpy().copy() for values in (network.head.weight, network.head.bias))
        labels = [classes.index(sample.label or "") for sample in dataset.part("val")]
        val = References(self.held_out["val"], np.array(labels))
        head = calibrated(SceneHead(classes, weights, bias), val, offsets=False)
        head = remembering(head, self.references, val.embeddings)
        scores = {
            split: Evaluation(name, split, len(rows), score_head(head, rows, dataset.part(split)), None, None, {})
            for split, rows in self.held_out.items()
        }
        provenance = {
            "precision": "float32",
            "recipe": recipe.model_dump(mode="json"),
            "epochs": epochs,
            "data": {"scene_set": dataset.name, "frames": len(widened(dataset, recipe.pool))},
            "versions": versions(),
        }
        parts = replace(self.bare, name=name, scene=head, provenance=provenance)
        evaluations = {(dataset.name, split): {"float32": evaluation} for split, evaluation in scores.items()}
        return with_card(parts, "scenes", evaluations), scores
