"""PNG. Pillow would drop the low byte of deep colour, and refuses a file for a fault in its comments."""

import logging
import os
import struct
from contextlib import suppress
from pathlib import Path

import imagecodecs
from PIL import Image, PngImagePlugin

from marsight.products.orientation import orientation_in
from marsight.products.raster import LARGE, Raster, check_size

# libpng remarks on harmless things, such as interlacing. With no handler at all, Python would print the remarks.
logging.getLogger("imagecodecs").addHandler(logging.NullHandler())


def read_png(path: Path, head: bytes) -> Raster:
    width, height = struct.unpack_from(">II", head, 16)
    check_size(height, width)
    orientation = orientation_in(lambda: _tags(path))
    if height * width > LARGE:
        from marsight.products.large_png import read_large_png

        return read_large_png(path, orientation)
    return Raster.of(imagecodecs.png_decode(path.read_bytes()), orientation=orientation)


def _tags(path: Path) -> Image.Exif:
    """They may follow the pixels."""
    tags = Image.Exif()
    with path.open("rb") as file, suppress(struct.error):
        file.seek(8)
        chunks = PngImagePlugin.ChunkStream(file)
        while (chunk := chunks.read())[0] not in (b"eXIf", b"IEND"):
            file.seek(chunk[2] + 4, os.SEEK_CUR)
        tags.load(file.read(min(chunk[2], 1 << 16)))
    return tags
