"""What the onboard model trains on, and what it must not see."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from marsight.arrays import Bytes
from marsight.datasets import five_scenes
from marsight.datasets.layouts import open_data
from marsight.datasets.masks import AI4MARS, read_mask
from marsight.datasets.sample import Dataset, Sample
from marsight.datasets.splitting import find_leaks
from marsight.errors import DataError
from marsight.progress import Track
from marsight.runtime.preprocessing import Preprocessing, to_grey
from marsight.runtime.terrain import resize_codes
from marsight.vocabulary import SCENES


@dataclass(frozen=True)
class Corpus:
    terrain: Dataset
    scenes: Dataset
    train: tuple[Sample, ...]
    """Each with a mask, a scene, both or neither. A frame with neither still teaches through distillation."""


@dataclass(frozen=True)
class Example:
    grey: Bytes
    scene: int | None
    mask: Bytes | None
    tracks: Bytes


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

    if scenes.name in five_scenes.NAMES:
        held, labelled = five_scenes.held_out(root), five_scenes.training_pool(root)
    else:
        held = [sample for sample in scenes.samples if sample.split in ("val", "test")]
        labelled = scenes.part("train")

    train = {sample.exposure: sample for sample in labelled}
    for sample in terrain.part("train"):
        train[sample.exposure] = replace(train.get(sample.exposure, sample), mask=sample.mask)
    held_sols = {sample.sol for sample in held} - {None}
    held_exposures = {sample.exposure for sample in (*held, *terrain.samples) if sample.split != "train"}
    kept = (s for s in train.values() if s.sol not in held_sols and s.exposure not in held_exposures)
    return Corpus(terrain, scenes, tuple(kept))


def load_examples(samples: Sequence[Sample], side: int, track: Track) -> list[Example]:
    return [_example(sample, side) for sample in track(samples, "Reading frames")]


def _example(sample: Sample, side: int) -> Example:
    return Example(
        to_grey(sample.read(Preprocessing(side=side)), (side, side)),
        SCENES.index(sample.label) if sample.label in SCENES else None,
        resize_codes(read_mask(sample.mask, AI4MARS), (side, side)) if sample.mask else None,
        five_scenes.track_mask(sample, side),
    )
