"""The lesser formats, and images that are in memory already: all through Pillow."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from marsight.arrays import Samples
from marsight.products.orientation import orientation_in
from marsight.products.raster import Raster, check_size


def read_other(path: Path) -> Raster:
    with Image.open(path, formats=["BMP", "GIF", "PPM", "WEBP"]) as image:
        check_size(image.height, image.width)
        if _is_deep_ppm(image):  # Pillow would drop the low byte
            samples = np.fromfile(path, ">u2", 3 * image.height * image.width, offset=image.tile[0].offset)
            return Raster.of(samples.reshape(image.height, image.width, 3))
        return from_pillow(image)


def _is_deep_ppm(image: Any) -> bool:
    decoder, *_, arguments = image.tile[0] if image.format == "PPM" and image.mode == "RGB" else (None, None)
    return bool(decoder == "ppm" and arguments and arguments[-1] > 255)


def from_pillow(image: Image.Image, **fields: Any) -> Raster:
    samples = _samples(image)  # first, because loading a TIFF turns it and clears its tag
    special = [image.info.get("transparency")] if image.mode.startswith("I") else []
    return Raster.of(samples, special=special, orientation=orientation_in(image.getexif), **fields)


def _samples(image: Image.Image) -> Samples:
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))
