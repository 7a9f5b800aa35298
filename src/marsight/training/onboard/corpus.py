"""What the onboard model trains on, and what it must not see."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from marsight.datasets import five_scenes
from marsight.datasets.layouts import open_data
from marsight.datasets.masks import AI4MARS
from marsight.datasets.outlines import open_outlines
from marsight.datasets.sample import Dataset, Sample
from marsight.datasets.splitting import find_leaks
from marsight.errors import DataError
from marsight.vocabulary import SCENES


@dataclass(frozen=True)
class Corpus:
    terrain: Dataset
    scenes: Dataset
    train: tuple[Sample, ...]
    """Each with a mask, a scene, both or neither. A frame with neither still teaches through distillation."""
    outlines: Mapping[str, Sample] = field(default_factory=dict)
    """By exposure."""
    val_outlines: tuple[Sample, ...] = ()
    topics: Mapping[str, int] = field(default_factory=dict)
    """By exposure, NASA's class of a frame in MSL v2.1's train part. MSL v1's classes stay unseen."""


def gather(root: Path) -> Corpus:
    """The first set with masks and the first set labelled in the five scenes, each with train and val parts."""
    usable = [dataset for dataset in open_data(root) if {"train", "val"} <= set(dataset.splits)]
    terrain = next((dataset for dataset in usable if dataset.scheme is AI4MARS), None)
    scenes = next((dataset for dataset in usable if set(dataset.classes) == set(SCENES)), None)
    if terrain is None or scenes is None:
        raise DataError(
            f"{root} must hold {', '.join(five_scenes.SOURCES)} (see marsight dataset download), or else AI4Mars and a "
            f"folder whose labels.csv has the classes {', '.join(SCENES)} and train and val splits"
        )
    if leaks := find_leaks([sample for sample in scenes.samples if sample.sol is not None]):
        raise DataError(f"the splits of {scenes.name} leak: {leaks[0]}")

    outlined: tuple[Sample, ...] = ()
    topical: list[Sample] = []
    if scenes.name in five_scenes.NAMES:
        held, labelled = five_scenes.held_out(root), five_scenes.training_pool(root)
        outlined = open_outlines(root).samples
        topical = [sample for dataset in usable if dataset.name == "msl-v2.1" for sample in dataset.part("train")]
    else:
        held = [sample for sample in scenes.samples if sample.split in ("val", "test")]
        labelled = scenes.part("train")

    train = {sample.exposure: Sample(sample.path) for sample in (*topical, *outlined) if sample.split == "train"}
    train |= {sample.exposure: sample for sample in labelled}
    for sample in terrain.part("train"):
        train[sample.exposure] = replace(train.get(sample.exposure, sample), mask=sample.mask)
    held_sols = {sample.sol for sample in held} - {None}
    held_exposures = {sample.exposure for sample in (*held, *terrain.samples) if sample.split != "train"}
    kept = (s for s in train.values() if s.sol not in held_sols and s.exposure not in held_exposures)
    topics = sorted({sample.label or "" for sample in topical})
    return Corpus(
        terrain,
        scenes,
        tuple(kept),
        {sample.exposure: sample for sample in outlined if sample.split == "train"},
        tuple(sample for sample in outlined if sample.split == "val"),
        {sample.exposure: topics.index(sample.label or "") for sample in topical},
    )
