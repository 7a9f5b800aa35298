"""From a labelled set to a model of its classes: a linear head on an encoder that stays as it is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from marsight.arrays import Floats
from marsight.datasets.episodes import one_file_an_exposure
from marsight.datasets.sample import Sample
from marsight.datasets.scene_sets import open_scene_set, scene_classes
from marsight.errors import ModelError
from marsight.evaluation import Evaluation
from marsight.evaluation.embeddings import labelled_embeddings, score_head
from marsight.networks.dinov2 import Dinov2Summaries
from marsight.progress import Track
from marsight.runtime.folder import ModelParts
from marsight.runtime.model import Model, load
from marsight.runtime.preprocessing import Preprocessing
from marsight.runtime.scene import References
from marsight.training.card import versions, with_card
from marsight.training.export import to_onnx
from marsight.training.head.recipe import DINOV2, HeadRecipe
from marsight.training.scene_head import fit_scene_head
from marsight.training.tasks import Job
from marsight.training.views import Augmentation, augmented

_AUGMENTATIONS: tuple[Augmentation, ...] = ("flip", "crop", "contrast", "colour", "rotate")


def run(job: Job) -> Model:
    """This takes minutes at most, so it keeps no checkpoint."""
    recipe, track = HeadRecipe.load(job.recipe), job.track
    if job.devices > 1:
        raise ModelError("a head is fitted on one CPU; leave out --devices")
    dataset = open_scene_set(job.data, job.only)
    base, classes = _dinov2() if recipe.model == DINOV2 else load(recipe.model), scene_classes(dataset)
    train = _drawn(dataset.part("train"), recipe.most_a_class)
    frames = labelled_embeddings(base, train, classes, track)
    seen = _with_views(base, train, frames, recipe.least_a_class, track)
    splits = [split for split in dataset.splits if split != "train"]
    held = {split: labelled_embeddings(base, dataset.part(split), classes, track) for split in splits}
    gains = _gains(frames.embeddings, recipe)
    head = fit_scene_head(classes, seen, held["val"], even=recipe.even, gains=gains, sizes=np.bincount(frames.labels))

    provenance = {
        "precision": base.parts.provenance.get("precision", "float32"),
        "recipe": recipe.model_dump(mode="json") | {"model": base.parts.name},
        "data": {"scene_set": dataset.name, "frames": len(train), "views": len(seen.labels) - len(train)},
        "versions": versions(),
    }
    guard = base.parts.scene and base.parts.scene.judge_of_invalid
    parts = replace(base.parts, name=job.out.name, scene=replace(head, guard=guard), provenance=provenance)
    evaluations = {}
    for split, rows in held.items():
        scores = score_head(head, rows.embeddings, dataset.part(split))
        evaluations[dataset.name, split] = {
            "Figure": Evaluation(parts.name, split, scores.frames, scores, None, None, {})
        }
    return Model(with_card(parts, "head", evaluations))


def _dinov2() -> Model:
    preprocessing = Preprocessing(method="rgb-imagenet", side=224)
    graph = to_onnx(Dinov2Summaries(), (3, preprocessing.side, preprocessing.side), ["embedding"])
    return Model(ModelParts(DINOV2, graph, preprocessing, None, None, None))


def _drawn(samples: Sequence[Sample], most: int) -> list[Sample]:
    samples, taken, chosen = sorted(one_file_an_exposure(samples), key=lambda s: s.path), Counter[str | None](), []
    for at in np.random.default_rng(0).permutation(len(samples)):
        taken[samples[at].label] += 1
        if taken[samples[at].label] <= most:
            chosen.append(samples[at])
    return chosen


def _with_views(model: Model, samples: Sequence[Sample], frames: References, least: int, track: Track) -> References:
    """A class of a few frames is otherwise learned in their framing and light alone."""
    generator, sizes = np.random.default_rng(0), np.bincount(frames.labels)
    members = [np.flatnonzero(frames.labels == label) for label in range(len(sizes))]
    again = [at for group in members for at in np.resize(group, max(0, least - len(group))).tolist()]
    square = Preprocessing(method="rgb-imagenet", side=model.parts.preprocessing.side)
    views = (augmented(square.picture(samples[at].read(square)), (), _AUGMENTATIONS, generator)[0] for at in again)
    rows = [row for _, row in track(model.embed(views), "Embedding views", len(again))]
    return References(np.vstack([frames.embeddings, *rows]), np.append(frames.labels, frames.labels[again]))


def _gains(embeddings: Floats, recipe: HeadRecipe) -> list[Floats | float]:
    if recipe.model != DINOV2:
        return [1]
    even = 1 / (embeddings.std(axis=0) + 1e-6)
    return [even, even * np.repeat([0.2, 0.2, 1, 0.2], len(even) // 4)]  # the last class token tells objects apart best
