"""The Frame, and the steps that take any stored picture to it."""

from dataclasses import dataclass

import numpy as np

from marsight.arrays import Bytes, Flags
from marsight.products.bayer import LARGEST_MOSAIC, demosaic, demosaic_at_half_size, is_mosaic
from marsight.products.missing import blackened, separate
from marsight.products.names import Identity
from marsight.products.orientation import is_sideways, upright
from marsight.products.raster import LARGE, Raster, SideNeeded, check_size
from marsight.products.reduction import reduced
from marsight.products.stretch import probe_of, to_bytes

_PROBE_SIDE = 256


@dataclass(frozen=True)
class Frame:
    """An upright 8-bit picture, grey (height, width) or RGB (height, width, 3)."""

    pixels: Bytes
    missing: Flags | None
    """Pixels without data, which are black in `pixels`. None if there are none."""
    shape: tuple[int, int]
    """The image's own height and width. The arrays are smaller only if a reduced decoding was asked for."""
    identity: Identity
    demosaiced: bool
    colour_dropped: bool
    """Whether the file may hold colour that a grey decoding left out."""
    orientation: int
    """The EXIF orientation that has been applied."""


def to_frame(raster: Raster, needed: SideNeeded, grey: bool) -> Frame:
    check_size(*raster.shape)
    height, width = raster.full_shape or raster.shape
    shape = (width, height) if is_sideways(raster.orientation) else (height, width)
    min_side = needed(shape)
    large = height * width > (LARGE if grey else LARGEST_MOSAIC)  # reducing takes a mosaic's colour
    # An even step gives every block the same filters of a mosaic.
    if min_side and large and (step := min(raster.shape) // min_side // 2 * 2):
        samples, empty, gaps, probe = reduced(raster, step)
    else:
        samples, empty = separate(raster.rows(slice(0, raster.shape[0])), raster.special)
        gaps, probe = empty, probe_of(samples, empty, min(raster.shape) // _PROBE_SIDE)
    pixels = to_bytes(samples, probe)
    del samples
    if pixels.ndim == 3 and _is_grey(pixels):
        pixels = pixels[..., 0]
    mosaic = pixels.shape == (height, width) and is_mosaic(pixels)  # a reduced picture has lost any mosaic
    if mosaic and min_side and min(shape) >= 2 * min_side and empty is None:
        pixels = demosaic_at_half_size(pixels)
    elif mosaic:
        pixels = demosaic(pixels)
    if empty is not None:
        pixels = blackened(pixels, empty)
    pixels, gaps = upright(pixels, raster.orientation), None if gaps is None else upright(gaps, raster.orientation)
    if min_side and pixels.ndim == 3 and min(pixels.shape[:2]) >= 2 * min_side:
        pixels = reduced(Raster.of(pixels), min(pixels.shape[:2]) // min_side).samples
    pixels = np.ascontiguousarray(pixels)
    return Frame(pixels, gaps, shape, raster.identity, mosaic, raster.colour_dropped, raster.orientation)


def _is_grey(pixels: Bytes) -> bool:
    # A few rows settle it for nearly every colour frame.
    return all((part[..., 0] == part[..., band]).all() for part in (pixels[::64], pixels) for band in (1, 2))
