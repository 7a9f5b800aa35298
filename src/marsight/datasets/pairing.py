"""Pair images with masks by name, and read a plain folder of `images/` and `masks/`."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from marsight.arrays import Samples
from marsight.datasets.masks import AI4MARS, ANY_ROCK, MARSSCAPES, MaskScheme, colours_of, read_values
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.products import find_products
from marsight.vocabulary import file_key

_PROBES = 8


def by_stem(folder: Path) -> dict[str, Path]:
    """The images below a folder, by their lower-case path without its extension or AI4Mars's `_merged`."""
    found: dict[str, Path] = {}
    for path in map(Path, find_products(folder) if folder.is_dir() else ()):
        stem = file_key(path.relative_to(folder).with_suffix("").as_posix()).removesuffix("_merged")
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
    _refuse_renumbered(list(masks.values())[:_PROBES])
    samples = tuple(Sample(image, mask=masks[stem]) for stem, image in images.items())
    return Dataset(folder.resolve().name, folder, samples, _scheme(masks))


def _scheme(masks: dict[str, Path]) -> MaskScheme:
    """Three sets of codes share this layout."""
    probes = [read_values(path) for path in list(masks.values())[:_PROBES]]
    # MarsData paints rock yellow on black.
    coloured = [probe for probe in probes if probe.ndim == 3 and probe.shape[2] >= 3]
    if all(map(_yellow_or_grey, coloured)) and any(((p[..., 0] > 127) & (p[..., 2] <= 127)).any() for p in coloured):
        return ANY_ROCK
    # MarsScapes names a panorama by its sol and a number, and has eight classes.
    if all(re.fullmatch(r"\d+_\d+", stem) for stem in masks) and any(map(_has_more_classes, probes)):
        return MARSSCAPES
    return AI4MARS


def _yellow_or_grey(colours: Samples) -> bool:
    """A plot's colour map, from purple to yellow, is not."""
    red, green = (colours[..., band].astype(np.int16) for band in (0, 1))
    return bool((np.abs(red - green) < 40).all())


def _has_more_classes(values: Samples) -> bool:
    """In an ordinary frame, a fifth value alone is more likely the user's own code for unlabelled."""
    return bool(np.isin(values, range(4 if values.shape[1] > 1.5 * len(values) else 5, 8)).any())


def _refuse_renumbered(masks: Iterable[Path]) -> None:
    """Saving as GIF, or with fewer colours, keeps a palette's colours and changes its indices, which are the codes."""
    first: dict[tuple[int, ...], tuple[int, Path]] = {}
    for mask in masks:
        for colour, index in colours_of(mask).items():
            if (earlier := first.setdefault(colour, (index, mask)))[0] != index:
                raise DataError(
                    f"one colour has the code {earlier[0]} in {earlier[1]} and {index} in {mask}, so their palettes "
                    "were renumbered; save the class codes as a grey PNG"
                )
