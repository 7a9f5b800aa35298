"""JPEG, PNG, TIFF and their kin. Pillow reads them, except for deep samples and colour PNG."""

import logging
import struct
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from marsight.arrays import Samples
from marsight.errors import ProductError
from marsight.products.frame import Raster, SideNeeded, bands_last, check_size

# libpng remarks on harmless things, such as interlacing. With no handler at all, Python would print the remarks.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read_jpeg(path: Path, needed: SideNeeded, grey: bool) -> Raster:
    with JpegImagePlugin.JpegImageFile(path) as image:
        width, height = image.size
        check_size(height, width)
        # A one-band file may be a mosaic, whose colour only a full decoding keeps.
        one_band, min_side = image.mode == "L", needed((height, width))
        image.draft("L" if grey else None, (min_side, min_side) if min_side and (grey or not one_band) else None)
        dropped = grey and not (one_band and image.size == (width, height))
        orientation = _orientation(image)
        samples = _upright(_samples(image), orientation)
    shape = (width, height) if orientation in range(5, 9) else (height, width)
    return Raster(samples, full_shape=shape, colour_dropped=dropped)


def read_png(path: Path) -> Raster:
    with PngImagePlugin.PngImageFile(path) as image:
        check_size(image.height, image.width)
        if image.mode in ("RGB", "RGBA", "LA"):  # Pillow would take thrice the memory, and drop any low byte
            import imagecodecs

            content = path.read_bytes()
            if b"eXIf" in content:
                image.load()  # the tags may come after the pixels
            return Raster(_upright(imagecodecs.png_decode(content), _orientation(image)))
        return from_pillow(image)


def read_tiff(path: Path) -> Raster:
    import tifffile
    from PIL import TiffImagePlugin

    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        check_size(page.imagelength, page.imagewidth)
        if page.size > 4 * page.imagelength * page.imagewidth:
            raise ProductError("the TIFF has more than four bands or is a volume; pick one band, or three")
        if page.bitspersample > 8 or "GDAL_NODATA" in page.tags:
            samples = _upright(bands_last(page.asarray()), int(page.tags.valueof("Orientation", 1)))
            if "GDAL_NODATA" not in page.tags:
                return Raster(samples)
            return Raster(samples, np.asarray(np.atleast_3d(samples == page.nodata).all(axis=2)))
    with TiffImagePlugin.TiffImageFile(path) as image:
        return from_pillow(image)


def read_other(path: Path) -> Raster:
    with Image.open(path, formats=["BMP", "GIF", "PPM", "WEBP"]) as image:
        check_size(image.height, image.width)
        return from_pillow(image)


def from_pillow(image: Image.Image) -> Raster:
    samples = _samples(image)  # first, because loading a TIFF turns it and clears its tag
    samples = _upright(samples, _orientation(image))
    if image.mode.startswith("I") and "transparency" in image.info:
        return Raster(samples, samples == image.info["transparency"])
    return Raster(samples)


def _samples(image: Image.Image) -> Samples:
    if image.mode.startswith(("I", "F")):
        return np.asarray(image)
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _orientation(image: Image.Image) -> int:
    try:  # the base method, because a PNG's own decodes the whole picture in search of a late tag
        value = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):  # as viewers do, show a picture whose tags are unreadable as it is stored
        return 1
    return value if isinstance(value, int) else 1


def _upright(samples: Samples, orientation: int) -> Samples:
    """Apply an EXIF orientation, so that a mask lines up with the picture as viewers show it."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    return samples[::-1] if orientation in (3, 4, 7, 8) else samples
