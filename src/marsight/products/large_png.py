"""A large PNG, decoded only as far as its rows are asked for. libvips does it, for 10 MiB of its own."""

import os
from pathlib import Path

import numpy as np
import pyvips

from marsight.arrays import Samples
from marsight.products.raster import Raster

_PIXELS_AT_ONCE = 1 << 13  # libvips keeps 500 rows, and more the more are asked for at once

pyvips.cache_set_max(0)  # it would hold the rows of the last 30 files


def read_large_png(path: Path, orientation: int) -> Raster:
    image = pyvips.Image.pngload(os.fsencode(path), access="sequential", fail_on="error")
    region, width, bands = pyvips.Region.new(image), image.width, image.bands
    kind, count = np.uint16 if image.format == "ushort" else np.uint8, max(1, _PIXELS_AT_ONCE // width)

    def rows(wanted: slice) -> Samples:
        samples = np.empty((wanted.stop - wanted.start, width, bands), kind)
        for top in range(0, len(samples), count):
            part = samples[top : top + count]
            part[:] = np.frombuffer(region.fetch(0, wanted.start + top, width, len(part)), kind).reshape(part.shape)
        return samples

    return Raster((image.height, width), rows, orientation=orientation)
