"""Pair images with masks by name, and read a plain folder of `images/` and `masks/`."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from marsight.datasets.masks import AI4MARS, ANY_ROCK, MARSSCAPES, MaskScheme, read_values
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.products import find_products


def by_stem(folder: Path) -> dict[str, Path]:
    """The images below a folder, by their lower-case path without its extension or AI4Mars's `_merged`."""
    found: dict[str, Path] = {}
    for path in map(Path, find_products(folder) if folder.is_dir() else ()):
        stem = path.relative_to(folder).with_suffix("").as_posix().lower().removesuffix("_merged")
        if found.setdefault(stem, path) != path:
            raise DataError(f"{found[stem]} and {path} have the same name, so they cannot be paired; remove one")
    return found


def refuse_orphans(orphans: Iterable[object], lacking: str) -> None:
    if names := sorted(map(str, orphans)):
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        raise DataError(f"there is no {lacking} for {', '.join(names[:5])}{more}")


def open_mask_folder(folder: Path) -> Dataset | None:
    if not ((folder / "images").is_dir() and (folder / "masks").is_dir()):
        return None
    images, masks = by_stem(folder / "images"), by_stem(folder / "masks")
    refuse_orphans((images[stem] for stem in images.keys() - masks), "mask of the same name")
    refuse_orphans((masks[stem] for stem in masks.keys() - images), "image of the same name")
    samples = tuple(Sample(image, mask=masks[stem]) for stem, image in images.items())
    return Dataset(folder.resolve().name, folder, samples, _scheme(masks))


def _scheme(masks: dict[str, Path]) -> MaskScheme:
    """Three sets of codes share this layout."""
    probes = [read_values(path) for path in list(masks.values())[:8]]
    # MarsData paints rock yellow on black.
    bright = [probe > 127 for probe in probes if probe.ndim == 3 and probe.shape[2] >= 3]
    if all((b[..., 0] == b[..., 1]).all() for b in bright) and any((b[..., 0] & ~b[..., 2]).any() for b in bright):
        return ANY_ROCK
    # MarsScapes names a panorama by its sol and a number, and has eight classes.
    if all(re.fullmatch(r"\d+_\d+", stem) for stem in masks) and any(np.isin(p, (4, 5, 6, 7)).any() for p in probes):
        return MARSSCAPES
    return AI4MARS
