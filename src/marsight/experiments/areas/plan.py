"""The frames of the experiment, and how far each budget trains on them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from marsight.datasets.mask_sets import hold_out_sites, with_val
from marsight.datasets.masks import read_mask
from marsight.datasets.sample import Dataset, Sample
from marsight.evaluation.scores import true_area
from marsight.experiments.stages import Budget
from marsight.runtime.area import Limits
from marsight.training.areas.recipe import AreaRecipe

SEGMENTERS = ("deeplab-mobilenet", "deeplab-resnet", "deeplab-drn")
HYBRID, IMAGE_ALONE = "hybrid", "efficientnet-area"
PAPER_FRAMES = {"train": 480, "val": 130, "test": 130}
"""The paper has no part for choosing. Ours is as large as its test part."""


@dataclass(frozen=True)
class Plan:
    side: int
    segmenter: dict[str, Any]
    classifier: dict[str, Any]
    """Changes to the two schedules."""
    maps: int
    note: str

    def recipe(self, name: str, segmenter: str | None = None) -> AreaRecipe:
        """The hybrid takes the segmenter of another recipe."""
        bundled = AreaRecipe.load(name)
        changes: dict[str, Any] = {"side": self.side}
        if bundled.segmenter:
            changes["segmenter"] = (
                self.recipe(segmenter).model_dump()["segmenter"] if segmenter else {"schedule": self.segmenter}
            )
        if bundled.classifier:
            changes["classifier"] = {"schedule": self.classifier}
        return AreaRecipe.load(name, changes)

    @property
    def in_full(self) -> bool:
        return not (self.segmenter or self.classifier)


PLANS: dict[Budget, Plan] = {
    "quick": Plan(
        64,
        {"epochs": 1, "repeats": 1},
        {"epochs": 2, "repeats": 1},
        20,
        "The quick budget only shows that everything runs: its frames are 64 pixels wide, and training is brief.",
    ),
    "cpu": Plan(
        128,
        {"epochs": 16, "repeats": 1},
        {"epochs": 25, "repeats": 1},
        200,
        "The cpu budget works at 128 pixels, and shows the segmenters under 1/300 of the paper's views.",
    ),
    "paper": Plan(256, {}, {}, 200, "The paper budget is the paper's full setting. Each model is trained once."),
}


def paper_sized(dataset: Dataset) -> Dataset:
    """Three parts that share no site, of frames that have a true area.

    The test frames come from the set's val sites, which the bundled model never trained on. Its own test part would
    not do: in AI4Mars that shares sites with the training part, and has big rock in five frames.
    """
    dataset = with_val(dataset)
    samples = [
        *hold_out_sites(dataset.part("train")),
        *(replace(sample, split="test") for sample in dataset.part("val")),
    ]
    chosen: dict[str, list[Sample]] = {split: [] for split in PAPER_FRAMES}
    for index in np.random.default_rng(0).permutation(len(samples)):
        sample = samples[index]
        assert sample.split and sample.mask and dataset.scheme
        part = chosen[sample.split]
        if len(part) < PAPER_FRAMES[sample.split] and true_area(read_mask(sample.mask, dataset.scheme), Limits()):
            part.append(sample)
    return replace(dataset, samples=tuple(sample for part in chosen.values() for sample in part))
