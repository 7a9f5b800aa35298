"""The ways in which a picture marks a pixel as holding no data."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from typing import Any

import numpy as np

from marsight.arrays import Flags, Samples

# Floating-point products mark missing pixels with values near the end of their range.
_LARGEST_MEASUREMENT = 1e30


def separate(stored: Samples, special: Iterable[Any]) -> tuple[Samples, Flags | None]:
    """One band or three, and the pixels that are masked, transparent, unreal or special. None if there are none."""
    stored = stored * np.uint8(255) if stored.dtype.kind == "b" else stored
    bands = list(np.moveaxis(np.atleast_3d(np.asarray(stored)), 2, 0))
    marks = list(np.moveaxis(np.atleast_3d(np.ma.getmaskarray(stored)), 2, 0)) if np.ma.isMaskedArray(stored) else []
    if len(bands) in (2, 4):
        marks.append(bands.pop() == 0)
    values = set(numbers_in(list(special)))
    if stored.dtype.kind == "f":
        largest = min(_LARGEST_MEASUREMENT, float(np.finfo(stored.dtype).max))
        marks += [~(np.abs(band) < largest) for band in bands]
        # A label's decimal is rarely the nearest float32 to the last digit.
        values = {float(stored.dtype.type(value)) for value in values if abs(value) < largest}
    elif stored.dtype.kind == "i":  # a label may give the bits, as 16#8000# for -32768
        half = -int(np.iinfo(stored.dtype).min)
        values = {value - 2 * half if half <= value < 2 * half else value for value in values}
    if values:  # in every band: one alone at 0 or 255 is ordinary data
        marks.append(reduce(np.logical_and, (reduce(np.logical_or, (band == v for v in values)) for band in bands)))
    missing = np.asarray(reduce(np.logical_or, marks)) if marks else None
    samples = bands[0] if len(bands) == 1 else np.asarray(stored)[..., :3]
    return samples, missing if missing is not None and missing.any() else None


def numbers_in(constant: Any) -> Iterator[float]:
    """A label may give a constant in quotes, with a unit, or once for each band."""
    if isinstance(constant, Mapping):
        yield from numbers_in(constant.get("value"))
    elif isinstance(constant, list | tuple):
        for part in constant:
            yield from numbers_in(part)
    elif isinstance(constant, int | float):
        yield constant
    elif isinstance(constant, str):
        with suppress(ValueError):
            yield float(constant)


def blackened(samples: Samples, missing: Flags) -> Samples:
    return np.where(missing if samples.ndim == 2 else missing[..., None], samples.dtype.type(0), samples)
