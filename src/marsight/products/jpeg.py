"""JPEG. Pillow reads the header, but would pass over damage within the picture and show what follows it garbled."""

import re
from pathlib import Path

import simplejpeg
from PIL import JpegImagePlugin

from marsight.products.bayer import LARGEST_MOSAIC
from marsight.products.orientation import orientation_in
from marsight.products.pillow import from_pillow
from marsight.products.raster import Raster, SideNeeded, check_size

# libjpeg's words for it. Its other warnings are harmless, such as a few bytes of padding or an unknown version.
_DAMAGE = re.compile(r"premature end|bad Huffman|bad arithmetic|instead of RST|\d{3} extraneous bytes .* 0xd9")


def read_jpeg(path: Path, needed: SideNeeded, grey: bool) -> Raster:
    with JpegImagePlugin.JpegImageFile(path) as image:
        width, height = shape = image.size
        check_size(height, width)
        one_band, min_side = image.mode == "L", needed((height, width))
        may_be_mosaic = one_band and height * width <= LARGEST_MOSAIC  # whose colour only a full decoding keeps
        image.draft("L" if grey else None, (min_side, min_side) if min_side and (grey or not may_be_mosaic) else None)
        dropped = grey and (not one_band or (may_be_mosaic and image.size != shape))
        try:
            colours, least = "GRAY" if image.mode == "L" else image.mode, image.size[::-1]
            samples = simplejpeg.decode_jpeg(path.read_bytes(), colours, False, False, *least)
        except ValueError as error:
            if _DAMAGE.search(str(error)):
                raise
            samples = None
        if samples is None or image.mode == "CMYK":
            return from_pillow(image, full_shape=(height, width), colour_dropped=dropped)
        orientation = orientation_in(image.getexif)
    return Raster.of(samples, orientation=orientation, full_shape=(height, width), colour_dropped=dropped)
