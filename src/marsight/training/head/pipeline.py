"""From a labelled set to a model that has its classes, and another model's encoder, mask and verdict."""

import os
from dataclasses import replace
from pathlib import Path

from marsight.datasets.scene_sets import open_scene_set, scene_classes
from marsight.errors import ModelError
from marsight.evaluation import evaluate_set
from marsight.progress import Track, silent
from marsight.runtime.folder import check_free
from marsight.runtime.model import Model, load
from marsight.training.card import versions, with_card
from marsight.training.recipe import Recipe
from marsight.training.scene_head import fit_scene_head


class HeadRecipe(Recipe):
    """The keys are explained in recipes/onboard-msl.yaml."""

    task = "head"

    model: str
    even: bool


def train(
    recipe: str | os.PathLike[str],
    data: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    only: str | None = None,
    resume: bool = False,
    devices: int = 1,
    track: Track = silent,
) -> Model:
    """This takes seconds, so there is nothing to resume."""
    settings, folder = HeadRecipe.load(recipe), Path(out).resolve()
    if devices > 1:
        raise ModelError("a head is fitted on one CPU; leave out --devices")
    check_free(folder)
    dataset, base = open_scene_set(Path(data), only), load(settings.model)
    train, val = dataset.part("train"), dataset.part("val")
    head = fit_scene_head(base, scene_classes(dataset), train, val, track, even=settings.even)
    provenance = {
        "precision": base.parts.provenance.get("precision", "float32"),
        "recipe": settings.model_dump(mode="json") | {"model": base.parts.name},
        "data": {"scene_set": dataset.name, "frames": len(train)},
        "versions": versions(),
    }
    guard = base.parts.scene and base.parts.scene.judge_of_invalid
    parts = replace(base.parts, name=folder.name, scene=replace(head, guard=guard), provenance=provenance)
    evaluations = {
        (dataset.name, split): {"Figure": evaluate_set(dataset, Model(parts), split, track)}
        for split in dataset.splits
        if split != "train"
    }
    model = Model(with_card(parts, "head", evaluations))
    model.save(folder)
    return model
