"""A set of frames with terrain masks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from marsight.datasets.layouts import open_data
from marsight.datasets.sample import Dataset, Sample
from marsight.datasets.splitting import split_samples
from marsight.errors import DataError


def open_mask_set(path: Path, name: str | None = None) -> Dataset:
    """In a data root, by default the largest set whose masks tell sand and big rock apart."""
    found = open_data(path, name)
    usable = [dataset for dataset in found if dataset.scheme and dataset.scheme.gives_area]
    if not usable:
        lack = "masks that mark sand and big rock" if any(dataset.scheme for dataset in found) else "masks"
        raise DataError(f"{path} has no {lack}; give AI4Mars, or a folder with images/ and masks/ in its codes")
    return max(usable, key=lambda dataset: len(dataset.samples))


def with_val(dataset: Dataset) -> Dataset:
    """A set that has no val part gives up its last sites for one."""
    if {"train", "val"} <= set(dataset.splits):
        return dataset
    test = [sample for sample in dataset.samples if sample.split == "test"]
    return replace(dataset, samples=(*hold_out_sites([s for s in dataset.samples if s.split != "test"]), *test))


def hold_out_sites(samples: Sequence[Sample]) -> list[Sample]:
    return split_samples(samples, "site", val=0.2, test=0)
