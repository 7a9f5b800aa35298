"""EXIF orientations."""

import struct
from collections.abc import Callable

from PIL import ExifTags, Image

from marsight.arrays import Samples


def orientation_in(tags: Callable[[], Image.Exif]) -> int:
    try:
        value = tags().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # as viewers do, show a picture whose tags are unreadable as it is stored
        return 1
    return value if isinstance(value, int) else 1


def stored_backwards(orientation: int) -> tuple[bool, bool]:
    """Whether the stored rows, and the stored columns, are shown last first."""
    return orientation in (3, 4, 6, 7), orientation in (2, 3, 7, 8)


def is_sideways(orientation: int) -> bool:
    return orientation in (5, 6, 7, 8)


def mirrored(samples: Samples, orientation: int) -> Samples:
    rows, columns = stored_backwards(orientation)
    return samples[:: -1 if rows else 1, :: -1 if columns else 1]


def upright(samples: Samples, orientation: int) -> Samples:
    """As viewers show it, so that a mask lines up with the picture."""
    shown = mirrored(samples, orientation)
    return shown.swapaxes(0, 1) if is_sideways(orientation) else shown
