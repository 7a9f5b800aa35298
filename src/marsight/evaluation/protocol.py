"""Run a model over a data set and score it."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from marsight.datasets.labelled import in_classes
from marsight.datasets.layouts import open_data
from marsight.datasets.masks import read_mask
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.evaluation.metrics import Confusion
from marsight.evaluation.scores import (
    AreaScores,
    Evaluation,
    SceneAnswer,
    SceneScores,
    TerrainScores,
    mask_confusion,
    true_area,
)
from marsight.products import Source
from marsight.progress import Track, silent
from marsight.runtime.model import Model, as_model
from marsight.vocabulary import NOT_TERRAIN, Area, class_key


def evaluate(
    data: str | os.PathLike[str],
    model: Model | str | os.PathLike[str] = "onboard",
    *,
    split: str | None = None,
    only: str | None = None,
    track: Track = silent,
) -> dict[str, Evaluation]:
    """Score a model on a data set, or on each set of a data root that it can answer for; by the set's name.

    `split` is by default the first of test and val that a set has, else all of it. `only` picks one set of a root.
    """
    model = as_model(model)
    datasets = open_data(Path(data), only)
    if len(datasets) > 1:
        fitting = [item for item in datasets if can_score(item, model) and split in (None, "all", *item.splits)]
        datasets = fitting or datasets
    return {dataset.name: evaluate_set(dataset, model, split, track) for dataset in datasets}


def evaluate_set(
    dataset: Dataset,
    model: Model,
    split: str | None = None,
    track: Track = silent,
    frames: Callable[[Sequence[Sample]], Iterable[Source]] | None = None,
) -> Evaluation:
    """`frames` gives what the model is shown of the samples, if not their files."""
    split = split or dataset.held_out_split
    samples = _scorable(dataset, dataset.part(split), model)
    scheme, limits = dataset.scheme, model.parts.area
    scenes: list[SceneAnswer] = []
    areas: list[tuple[Area, Area]] = []
    pixels: Confusion | None = None
    failed = {}

    shown = frames(samples) if frames else [sample.path for sample in samples]
    answers = model.map(lambda analysis: (analysis.result, analysis.frame), shown)
    for sample, (result, frame) in zip(samples, track(answers, f"Scoring {dataset.name}", len(samples)), strict=True):
        if result.error:
            failed[str(sample.path)] = result.error
        if sample.label:
            scenes.append(
                SceneAnswer(sample.label, result.scene, result.confidence or 0, sample.camera or result.camera)
            )
        if sample.mask and scheme:
            truth = read_mask(sample.mask, scheme, frame)
            mask = np.full_like(truth, NOT_TERRAIN) if result.mask is None else result.mask
            confusion = mask_confusion(truth, mask, scheme)
            pixels = confusion if pixels is None else pixels + confusion
            if scheme.gives_area and limits and (area := true_area(truth, limits)):
                areas.append((area, result.area or "unknown"))

    return Evaluation(
        model.parts.name,
        split,
        len(samples),
        SceneScores.of(scenes, model.classes) if scenes else None,
        TerrainScores.of(pixels, len(samples), scheme) if pixels and scheme and model.parts.terrain else None,
        AreaScores.of(areas) if areas else None,
        failed,
    )


def can_score(dataset: Dataset, model: Model) -> bool:
    try:
        return bool(_scorable(dataset, list(dataset.samples), model))
    except DataError:
        return False


def _scorable(dataset: Dataset, samples: list[Sample], model: Model) -> list[Sample]:
    """The samples with their labels in the model's own class names."""
    if dataset.scheme:
        if model.parts.terrain is None and not (model.parts.learned_area and dataset.scheme.gives_area):
            raise DataError(f'{dataset.name} has masks, but the model "{model.parts.name}" gives none')
        return samples
    if dataset.scenes and set(dataset.scenes.values()) <= set(model.classes):
        own = {class_key(name): name for name in model.classes}  # an adapted model may have learned some by name
        names = {label: own.get(class_key(label)) or dataset.scenes.get(label) for label in dataset.classes}
        return [replace(item, label=scene) for item in samples if (scene := names.get(item.label or ""))]
    try:
        return in_classes(samples, model.classes)
    except DataError as error:
        raise DataError(f"{error}\nTo score other classes, give a model that has them, or ask for --shots.") from None
