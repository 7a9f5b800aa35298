"""Mask files: what their values mean in each data set, and how to read them."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from marsight.arrays import Bytes, Samples
from marsight.errors import DataError
from marsight.products import Frame
from marsight.products.orientation import orientation_in, upright
from marsight.vocabulary import BEDROCK, BIG_ROCK, NOT_TERRAIN, SAND, SOIL, TERRAINS

UNLABELLED = 255
_CODES = (*range(8), UNLABELLED)  # of any scheme


@dataclass(frozen=True)
class MaskScheme:
    classes: tuple[str, ...]
    values: Mapping[int, int]
    """A file's value -> its position in `classes`, or UNLABELLED."""
    predictions: Mapping[int, int]
    """A code in marsight's masks -> a position in `classes`. A code that is left out is wrong on any labelled pixel."""
    gives_area: bool = True
    """Whether `classes` starts with the four terrains, so that the area rule applies to a mask."""
    threshold: int | None = None
    """For a two-class mask saved with soft edges: values above this in the first band are 1, the rest 0."""


_SAME = {code: code for code in range(len(TERRAINS))}
AI4MARS = MaskScheme(TERRAINS, _SAME | {255: UNLABELLED}, _SAME)
# Gravel (2) counts as soil and sky (6) as not terrain. Steep slope (5), unknown (7) and the border are left out.
MARSSCAPES = MaskScheme(
    (*TERRAINS, "not_terrain"),
    {0: SOIL, 1: BEDROCK, 2: SOIL, 3: SAND, 4: BIG_ROCK, 6: 4} | dict.fromkeys((5, 7, 255), UNLABELLED),
    _SAME | {NOT_TERRAIN: 4},
)
ANY_ROCK = MaskScheme(
    ("other", "rock"), {0: 0, 1: 1}, {SOIL: 0, SAND: 0, NOT_TERRAIN: 0, BEDROCK: 1, BIG_ROCK: 1}, False, 127
)


def read_values(path: Path) -> Samples:
    """A mask's stored values, turned as its own EXIF tags say. A palette's indices count, whatever the colours."""
    return _read(path)[0]


def colours_of(path: Path) -> dict[tuple[int, ...], int]:
    """For a mask that is read by its palette's indices: each colour that it shows for just one, with that index."""
    values, colours = _read(path)
    used = [(tuple(colours[index].tolist()), index) for index in np.flatnonzero(np.isin(range(len(colours)), values))]
    uses = Counter(colour for colour, _ in used)
    return {colour: int(index) for colour, index in used if uses[colour] == 1}


def _read(path: Path) -> tuple[Samples, Bytes]:
    try:
        with Image.open(path, formats=["PNG", "TIFF", "BMP", "GIF", "PPM", "WEBP", "JPEG"]) as image:
            values = np.asarray(image)
            colours = np.array(image.getpalette() or [], np.uint8).reshape(-1, 3)
            # But a program that shrinks PNG files lists a grey mask's values as its palette, in any order.
            if len(colours) and (colours == colours[:, :1]).all() and np.isin(colours, _CODES).all():
                values, colours = colours[:, 0].take(values), colours[:0]
            return upright(values, orientation_in(image.getexif)), colours
    except UnidentifiedImageError:
        raise DataError(
            f"the mask {path} cannot be read: it is no image, or has 64 bits; save it as an 8-bit PNG"
        ) from None
    except (OSError, ValueError, SyntaxError, IndexError, Image.DecompressionBombError) as error:
        raise DataError(f"the mask {path} cannot be read: {error}") from error


def _fitted(values: Samples, path: Path, frame: Frame) -> Samples:
    """A mask that was drawn on the image as it is stored, and not as it is shown, turns with it."""
    if values.shape[:2] == frame.shape:
        return values
    if (turned := upright(values, frame.orientation)).shape[:2] != frame.shape:
        sizes = (f"{shape[1]}x{shape[0]}" for shape in (values.shape, frame.shape))
        raise DataError("the mask {} is {}, but its image is {}".format(path, *sizes))
    return turned


def read_mask(path: Path, scheme: MaskScheme, frame: Frame | None = None) -> Bytes:
    """Each pixel's position in `scheme.classes`, or UNLABELLED. It must fit the `frame`, if one is given."""
    values = read_values(path) if frame is None else _fitted(read_values(path), path, frame)
    if scheme.threshold is not None:
        values = np.atleast_3d(values)[..., 0] > scheme.threshold
    elif values.ndim == 3:
        shown = values[..., -1] > 0 if values.shape[2] in (2, 4) else np.True_
        if values.shape[2] > 2 and ((values[..., :3] != values[..., :1]).any(axis=2) & shown).any():
            raise DataError(f"the mask {path} is in colour; save its class codes as a grey or palette PNG")
        values = np.where(shown, values[..., 0], UNLABELLED)
    mask = np.full(values.shape, UNLABELLED, np.uint8)
    known = np.zeros(values.shape, bool)
    for value, position in scheme.values.items():
        here = values == value
        mask[here] = position
        known |= here
    if not known.all():
        allowed = ", ".join(map(str, sorted(scheme.values)))
        raise DataError(f"the mask {path} holds the value {values[~known][0]}, which is not one of {allowed}")
    return mask
