"""Raw RGGB mosaics: recognised from their pixels, since no name or label tells, and demosaiced."""

import numpy as np
from PIL import Image

from marsight.arrays import Bytes

# Neighbours in a mosaic have different filters, and pixels two apart the same. The ratio of their mean differences
# is above 3 in the mosaics measured and below 1.1 in other frames; sharp rocky ground brings a mosaic's down.
_MOSAIC_RATIO = 1.5
_PROBE_ROWS = 16
LARGEST_MOSAIC = 5120 * 4096
"""In pixels. The largest sensor on Mars is Perseverance's, at 5120x3840."""


def is_mosaic(pixels: Bytes) -> bool:
    if min(pixels.shape) < 8:
        return False
    return _alternates(pixels) and _alternates(pixels.T)


def _alternates(pixels: Bytes) -> bool:
    rows = pixels[:: max(1, len(pixels) // _PROBE_ROWS) | 1].astype(np.int16)
    one_apart = np.abs(rows[:, 1:] - rows[:, :-1]).mean()
    two_apart = np.abs(rows[:, 2:] - rows[:, :-2]).mean()
    return bool(one_apart > max(_MOSAIC_RATIO * two_apart, 1))


def demosaic(mosaic: Bytes) -> Bytes:
    """Interpolate each filter's pixels bilinearly to the mosaic's own size."""
    colour = np.empty((*mosaic.shape, 3), np.uint8)
    colour[..., 0] = _interpolate(mosaic, 0, 0)
    colour[..., 1] = np.add(_interpolate(mosaic, 0, 1), _interpolate(mosaic, 1, 0), dtype=np.uint16) >> 1
    colour[..., 2] = _interpolate(mosaic, 1, 1)
    return colour


def demosaic_at_half_size(mosaic: Bytes) -> Bytes:
    """One colour pixel from each 2x2 cell."""
    cells = mosaic[: mosaic.shape[0] & ~1, : mosaic.shape[1] & ~1]
    green = np.add(cells[::2, 1::2], cells[1::2, ::2], dtype=np.uint16) >> 1
    return np.dstack([cells[::2, ::2], green.astype(np.uint8), cells[1::2, 1::2]])


def _interpolate(mosaic: Bytes, row: int, column: int) -> Bytes:
    height, width = mosaic.shape
    plane = Image.fromarray(np.pad(mosaic[row::2, column::2], 1, mode="edge"))
    # In the padded plane, the centre of the filter's first pixel is at 1.5, and a mosaic pixel is half a unit wide.
    left, top = 1.25 - column / 2, 1.25 - row / 2
    box = (left, top, left + width / 2, top + height / 2)
    return np.asarray(plane.resize((width, height), Image.Resampling.BILINEAR, box))
