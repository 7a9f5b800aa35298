"""Recognise what a folder holds."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from marsight.datasets import five_scenes
from marsight.datasets.ai4mars import open_ai4mars
from marsight.datasets.labelled import in_classes, open_class_folders, open_label_file, open_labelled_folder
from marsight.datasets.msl import open_msl_v1, open_msl_v2
from marsight.datasets.pairing import open_mask_folder
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.products import find_products

# Each returns None for a folder that is not in its layout.
LAYOUTS: tuple[Callable[[Path], Dataset | None], ...] = (
    open_ai4mars,
    open_msl_v2,
    open_msl_v1,
    open_mask_folder,
    open_labelled_folder,
)


def open_data(path: Path, name: str | None = None) -> list[Dataset]:
    """The data sets at a path: one, or for a data root all that it holds and our lists. `name` picks one."""
    found = _recognise(path, name)
    if found is None:
        raise DataError(
            f"{path} is not a data set that marsight knows: AI4Mars, MSL v1 or v2.1, images/ with masks/, "
            "a labels.csv, a folder for each class, or a folder of such sets"
        )
    if name is not None and name not in [dataset.name for dataset in found]:
        raise DataError(f'{path} has no set called "{name}"; it has {", ".join(dataset.name for dataset in found)}')
    return [dataset for dataset in found if name in (None, dataset.name)]


def open_one(
    path: Path, name: str | None = None, classes: Sequence[str] | None = None, *, unlabelled: bool = False
) -> Dataset:
    """Like `open_data`, for work on a single set. With `unlabelled`, any folder of images is one.

    With `classes`, a frame of any other class is an error.
    """
    if unlabelled and path.is_dir() and _recognise(path, name) is None:
        samples = tuple(Sample(Path(file)) for file in find_products(path))
        if not samples:
            raise DataError(f"{path} holds no images")
        return Dataset(path.resolve().name, path, samples)
    found = open_data(path, name)
    if len(found) > 1:
        raise DataError(f"{path} holds several sets; choose one with --set: {', '.join(item.name for item in found)}")
    return found[0] if classes is None else replace(found[0], samples=tuple(in_classes(found[0].samples, classes)))


def _recognise(path: Path, name: str | None) -> list[Dataset] | None:
    if path.is_file():
        return [open_label_file(path)]
    if not path.is_dir():
        raise DataError(f"{path} does not exist")
    if dataset := in_layout(path):
        return [dataset]
    lists = five_scenes.NAMES if all((path / source).is_dir() for source in five_scenes.SOURCES) else ()
    if name and name in lists:
        return [five_scenes.open_list(name, path)]
    inside = [dataset for child in sorted(path.iterdir()) if child.is_dir() and (dataset := in_layout(child))]
    if len(inside) == 1 and not inside[0].scheme:
        _refuse_partial_list(path, inside[0])
    if inside:
        return [five_scenes.open_list(list_name, path) for list_name in lists] + inside
    dataset = open_class_folders(path)
    return [dataset] if dataset else None


def _refuse_partial_list(folder: Path, inside: Dataset) -> None:
    """A label file in a subfolder may list a few of the images around it, which are a set themselves."""
    listed, own = {os.path.abspath(sample.path) for sample in inside.samples}, os.path.abspath(inside.folder)
    around = (file for file in find_products(os.path.abspath(folder)) if not Path(file).is_relative_to(own))
    if any(not Path(file).is_relative_to(own) for file in listed) and any(file not in listed for file in around):
        raise DataError(
            f"{folder} holds a label file in {inside.folder}, and images that it does not list; "
            "give that file, or move it away"
        )


def in_layout(folder: Path) -> Dataset | None:
    return next((dataset for layout in LAYOUTS if (dataset := layout(folder))), None)
