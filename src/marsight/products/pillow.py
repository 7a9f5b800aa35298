"""JPEG and the lesser formats, and images that are in memory already: all through Pillow."""

import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from marsight.arrays import Samples
from marsight.products.bayer import LARGEST_MOSAIC
from marsight.products.raster import Raster, SideNeeded, check_size


def read_jpeg(path: Path, needed: SideNeeded, grey: bool) -> Raster:
    with JpegImagePlugin.JpegImageFile(path) as image:
        width, height = image.size
        check_size(height, width)
        # A one-band file may be a mosaic, whose colour only a full decoding keeps.
        one_band, min_side = image.mode == "L", needed((height, width))
        may_be_mosaic = one_band and height * width <= LARGEST_MOSAIC
        image.draft("L" if grey else None, (min_side, min_side) if min_side and (grey or not may_be_mosaic) else None)
        dropped = grey and (not one_band or (may_be_mosaic and image.size != (width, height)))
        return from_pillow(image, full_shape=(height, width), colour_dropped=dropped)


def read_other(path: Path) -> Raster:
    with Image.open(path, formats=["BMP", "GIF", "PPM", "WEBP"]) as image:
        check_size(image.height, image.width)
        return from_pillow(image)


def from_pillow(image: Image.Image, **fields: Any) -> Raster:
    samples = _samples(image)  # first, because loading a TIFF turns it and clears its tag
    special = [image.info.get("transparency")] if image.mode.startswith("I") else []
    return Raster.of(samples, special=special, orientation=orientation_in(image.getexif), **fields)


def _samples(image: Image.Image) -> Samples:
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def orientation_in(tags: Callable[[], Image.Exif]) -> int:
    try:
        value = tags().get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # as viewers do, show a picture whose tags are unreadable as it is stored
        return 1
    return value if isinstance(value, int) else 1
