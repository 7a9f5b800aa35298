"""A large PNG or TIFF, decoded only as far as its rows are asked for. libvips does it, for 10 MiB of its own."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from pyvips.vimage import FORMAT_TO_TYPESTR

from marsight.arrays import Samples
from marsight.products.raster import Raster

_PIXELS_AT_ONCE = 1 << 13  # libvips keeps 500 rows, and more the more are asked for at once

pyvips.cache_set_max(0)  # it would hold the rows of the last 30 files


def streamed(loader: str, path: Path, **fields: Any) -> Raster:
    # A TIFF's damaged tile is only a warning, and is left black. A PNG's warnings are about its comments.
    strictness = "warning" if loader == "tiffload" else "error"
    image = pyvips.Operation.call(loader, os.fsencode(path), access="sequential", fail_on=strictness)
    inks, region = image.interpretation == "cmyk", pyvips.Region.new(image)
    width, bands, kind = image.width, image.bands, np.dtype(FORMAT_TO_TYPESTR[image.format])

    def rows(wanted: slice) -> Samples:
        samples = np.empty((wanted.stop - wanted.start, width, bands), kind)
        count = max(1, _PIXELS_AT_ONCE // width)
        for top in range(0, len(samples), count):
            part = samples[top : top + count]
            part[:] = np.frombuffer(region.fetch(0, wanted.start + top, width, len(part)), kind).reshape(part.shape)
        return _from_inks(samples) if inks else samples

    return Raster((image.height, width), rows, **fields)


def _from_inks(cmyk: Samples) -> Samples:
    left = 1 - cmyk / np.float32(np.iinfo(cmyk.dtype).max)
    return np.asarray(np.rint(255 * left[..., :3] * left[..., 3:]), np.uint8)
