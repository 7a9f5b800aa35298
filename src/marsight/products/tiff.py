"""TIFF. tifffile knows every compression and depth, and libvips every kind of colour."""

import logging
from pathlib import Path
from typing import Any

import tifffile
from PIL import Image

from marsight.errors import ProductError
from marsight.products.pillow import from_pillow
from marsight.products.raster import LARGE, Raster, check_size

_SCHEMES_OF_LIBVIPS = {"NONE", "CCITTFAX3", "CCITTFAX4", "LZW", "JPEG", "ADOBE_DEFLATE", "DEFLATE", "PACKBITS", "WEBP"}
_PLAIN = (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.RGB)

logging.getLogger("tifffile").addHandler(logging.NullHandler())


def read_tiff(path: Path) -> Raster:
    with tifffile.TiffFile(path) as file:
        page = file.pages.first
        check_size(page.imagelength, page.imagewidth)
        pixels = page.imagelength * page.imagewidth
        if page.size > 4 * pixels:
            raise ProductError("the TIFF has more than four bands or is a volume; pick one band, or three")
        fields: dict[str, Any] = {
            "orientation": int(page.tags.valueof("Orientation", 1)),
            "special": [page.nodata] if "GDAL_NODATA" in page.tags else [],
        }
        plain = page.photometric in _PLAIN and page.bitspersample >= 8
        scheme, sparse = tifffile.COMPRESSION(page.compression).name, not all(page.databytecounts)
        streams = scheme in _SCHEMES_OF_LIBVIPS and 32 % page.bitspersample == 0 and not sparse
        if streams and (pixels > LARGE or not plain):
            from marsight.products.streams import streamed

            return streamed("tiffload", path, **fields)
        if plain:
            return Raster.of(page.asarray(), **fields)
    with Image.open(path, formats=["TIFF"]) as image:
        return from_pillow(image)
