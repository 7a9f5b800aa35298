"""The Frame, and the steps that take any stored array to it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from marsight.arrays import Bytes, Flags, Samples
from marsight.errors import ProductError
from marsight.products.bayer import demosaic, demosaic_at_half_size, is_mosaic
from marsight.products.names import Identity
from marsight.products.stretch import to_bytes

MAX_PIXELS = 250_000_000
"""Above a 20992x10496 panorama, and below what exhausts a workstation."""
SideNeeded = Callable[[tuple[int, int]], int | None]
"""From an image's height and width, the least short side that its reader needs, or None for all of it."""


@dataclass(frozen=True)
class Raster:
    """Pixels as a reader found them: (height, width) or (height, width, bands), of any numeric type."""

    samples: Samples
    missing: Flags | None = None
    full_shape: tuple[int, int] | None = None
    """The image's own height and width, where the decoder reduced it."""
    identity: Identity = field(default_factory=Identity)
    colour_dropped: bool = False


@dataclass(frozen=True)
class Frame:
    """An upright 8-bit picture, grey (height, width) or RGB (height, width, 3)."""

    pixels: Bytes
    missing: Flags | None
    """Pixels without data, at the image's own size. They are black in `pixels`. None if there are none."""
    shape: tuple[int, int]
    """The image's own height and width. `pixels` is smaller only if a reduced decoding was asked for."""
    identity: Identity
    demosaiced: bool
    colour_dropped: bool
    """Whether the file may hold colour that a grey decoding left out."""


def check_size(height: int, width: int) -> None:
    if height * width > MAX_PIXELS:
        raise ProductError(
            f"the image is {width}x{height}, over the limit of {MAX_PIXELS // 10**6} megapixels; reduce or cut it"
        )


def bands_last(samples: Samples) -> Samples:
    """Accept grey, or 1 to 4 bands on the last or the first axis."""
    if samples.dtype.kind not in "buif" or samples.size == 0 or samples.ndim not in (2, 3):
        raise ProductError(f"an array of shape {samples.shape} and type {samples.dtype} is not an image")
    if samples.ndim == 2 or samples.shape[2] <= 4:
        return samples
    if samples.shape[0] <= 4:
        return np.moveaxis(samples, 0, 2)
    raise ProductError(f"an array of shape {samples.shape} is neither grey nor colour; pick one band, or three")


def to_frame(raster: Raster, needed: SideNeeded) -> Frame:
    samples, missing = _without_alpha(bands_last(raster.samples), raster.missing)
    check_size(*samples.shape[:2])
    pixels, missing = to_bytes(samples, missing)
    if pixels.ndim == 3 and _is_grey(pixels):
        pixels = pixels[..., 0]
    # A reduced decoding has already averaged any mosaic away.
    reduced = raster.full_shape not in (None, pixels.shape[:2])
    mosaic = not reduced and pixels.ndim == 2 and is_mosaic(pixels)
    shape = raster.full_shape or (pixels.shape[0], pixels.shape[1])
    min_side = needed(shape)
    if mosaic and min_side and min(shape) >= 2 * min_side and missing is None:
        pixels = demosaic_at_half_size(pixels)
    elif mosaic:
        pixels = demosaic(pixels)
    if missing is not None:
        pixels = np.multiply(pixels, ~(missing if pixels.ndim == 2 else missing[..., None]), order="C")
    if min_side and pixels.ndim == 3 and min(pixels.shape[:2]) >= 2 * min_side:
        pixels = _reduced(pixels, min(pixels.shape[:2]) // min_side)
    return Frame(np.ascontiguousarray(pixels), missing, shape, raster.identity, mosaic, raster.colour_dropped)


def _reduced(colour: Bytes, factor: int) -> Bytes:
    """Average blocks of pixels. In strips, because Pillow would copy the whole frame at four bytes a pixel."""
    strips = (colour[top : top + 16 * factor] for top in range(0, len(colour), 16 * factor))
    return np.vstack([np.asarray(Image.fromarray(strip).reduce(factor)) for strip in strips])


def _without_alpha(samples: Samples, missing: Flags | None) -> tuple[Samples, Flags | None]:
    if samples.ndim == 3 and samples.shape[2] in (2, 4):
        transparent = samples[..., -1] == 0
        samples, missing = samples[..., :-1], transparent if missing is None else missing | transparent
    return (samples[..., 0] if samples.shape[2:] == (1,) else samples), missing


def _is_grey(pixels: Bytes) -> bool:
    # A few rows settle it for nearly every colour frame.
    return all((part[..., 0] == part[..., band]).all() for part in (pixels[::64], pixels) for band in (1, 2))
