"""A set of frames with one class each, checked for training."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from marsight.datasets import five_scenes
from marsight.datasets.labelled import in_classes
from marsight.datasets.layouts import open_data
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.vocabulary import SCENES, class_key


def open_scene_set(path: Path, name: str | None = None) -> Dataset:
    """In a data root, by default the first set in the five scenes, which is `all-cameras` where that can be had."""
    labelled = [dataset for dataset in open_data(path, name) if dataset.classes]
    if not labelled:
        raise DataError(f"{path} has no frames with a class")
    dataset = next((found for found in labelled if len(labelled) == 1 or scene_classes(found) == SCENES), None)
    if dataset is None:
        raise DataError(f"{path} holds several sets; give the folder of one: {', '.join(d.name for d in labelled)}")
    if not {"train", "val"} <= set(dataset.splits):
        raise DataError(f"{dataset.name} needs a train and a val part; make them with marsight dataset split")
    classes = scene_classes(dataset)
    if len(classes) < 2:
        raise DataError(f'{dataset.name} has only the class "{classes[0]}"; a classifier needs two or more')
    dataset = replace(dataset, samples=tuple(in_classes(dataset.samples, classes)), scenes=None)
    if absent := sorted(set(classes) - {sample.label for sample in dataset.part("train")}):
        raise DataError(f"{dataset.name} has no training frame of {', '.join(absent)}")
    return dataset


def widened(dataset: Dataset, most: int) -> list[Sample]:
    """The training part. One of our lists gains frames from its pool, until a class has `most`."""
    train = dataset.part("train")
    if dataset.name in five_scenes.NAMES and most:
        listed, counts = {sample.exposure for sample in train}, Counter(sample.label for sample in train)
        pool = [sample for sample in five_scenes.training_pool(dataset.folder) if sample.exposure not in listed]
        for index in np.random.default_rng(0).permutation(len(pool)):
            if 0 < counts[pool[index].label] < most:
                counts[pool[index].label] += 1
                train.append(pool[index])
    return train


def scene_classes(dataset: Dataset) -> tuple[str, ...]:
    spellings = {class_key(name): name for name in dataset.classes}
    return SCENES if set(spellings) == set(SCENES) else tuple(spellings.values())
