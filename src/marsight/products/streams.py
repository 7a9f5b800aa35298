"""PNG and TIFF, through libvips, which decodes only the rows that are asked for and keeps deep samples whole."""

import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyvips
from PIL import Image, PngImagePlugin
from pyvips.vimage import FORMAT_TO_TYPESTR

from marsight.arrays import Samples
from marsight.errors import ProductError
from marsight.products.pillow import from_pillow, orientation_in
from marsight.products.raster import Raster, check_size

_PIXELS_AT_ONCE = 1 << 17
_SCHEMES_OF_LIBVIPS = {"NONE", "CCITTFAX3", "CCITTFAX4", "LZW", "JPEG", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "WEBP"}


def read_png(path: Path) -> Raster:
    return _streamed("pngload", path, orientation=orientation_in(lambda: _png_tags(path)))


def _png_tags(path: Path) -> Image.Exif:
    """They may follow the pixels, where libvips does not look."""
    tags = Image.Exif()
    with path.open("rb") as file, suppress(struct.error):
        file.seek(8)
        chunks = PngImagePlugin.ChunkStream(file)
        while (chunk := chunks.read())[0] not in (b"eXIf", b"IEND"):
            file.seek(chunk[2] + 4, os.SEEK_CUR)
        tags.load(file.read(min(chunk[2], 1 << 16)))
    return tags


def read_tiff(path: Path) -> Raster:
    import tifffile

    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        check_size(page.imagelength, page.imagewidth)
        if page.size > 4 * page.imagelength * page.imagewidth:
            raise ProductError("the TIFF has more than four bands or is a volume; pick one band, or three")
        fields: dict[str, Any] = {
            "orientation": int(page.tags.valueof("Orientation", 1)),
            "special": [page.nodata] if "GDAL_NODATA" in page.tags else [],
        }
        scheme = tifffile.COMPRESSION(page.compression).name
        if scheme in _SCHEMES_OF_LIBVIPS and page.bitspersample in (1, 2, 4, 8, 16, 32):
            return _streamed("tiffload", path, **fields)
        if page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB):
            return Raster.of(page.asarray(), **fields)
    with Image.open(path, formats=["TIFF"]) as image:
        return from_pillow(image)


def _streamed(loader: str, path: Path, **fields: Any) -> Raster:
    image = pyvips.Operation.call(loader, os.fsencode(path), access="sequential", fail_on="error")
    check_size(image.height, image.width)
    inks, region = image.interpretation == "cmyk", pyvips.Region.new(image)
    width, bands, kind = image.width, image.bands, np.dtype(FORMAT_TO_TYPESTR[image.format])

    def rows(wanted: slice) -> Samples:
        samples = np.empty((wanted.stop - wanted.start, width, bands), kind)
        count = max(1, _PIXELS_AT_ONCE // width)  # libvips makes two copies of what is asked for
        for top in range(0, len(samples), count):
            part = samples[top : top + count]
            part[:] = np.frombuffer(region.fetch(0, wanted.start + top, width, len(part)), kind).reshape(part.shape)
        return _from_inks(samples) if inks else samples

    return Raster((image.height, width), rows, **fields)


def _from_inks(cmyk: Samples) -> Samples:
    left = 1 - cmyk / np.float32(np.iinfo(cmyk.dtype).max)
    return np.asarray(np.rint(255 * left[..., :3] * left[..., 3:]), np.uint8)
