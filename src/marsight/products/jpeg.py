"""JPEG. Pillow would pass over damage within the picture, show what follows it garbled, and refuse a large panorama."""

import io
import mmap
import re
import struct
from pathlib import Path

import simplejpeg
from PIL import Image, JpegImagePlugin

from marsight.products.bayer import LARGEST_MOSAIC
from marsight.products.orientation import orientation_in
from marsight.products.pillow import from_pillow
from marsight.products.raster import Raster, SideNeeded, check_size

# libjpeg's words for it. Its other warnings are harmless, such as a few bytes of padding.
_DAMAGE = re.compile(r"premature end|bad Huffman|bad arithmetic|instead of RST|Inconsistent progr|\d{3} extraneous")
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_FRAME = re.compile(rb"\xff[\xc0-\xc3\xc9-\xcb]")
_SCAN, _NOTES, _EXIF = b"\xda", b"\xff\xe0", b"Exif\0\0"


def read_jpeg(path: Path, needed: SideNeeded, grey: bool) -> Raster:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as unread:
        segments, scan = _header(unread)
    height, width, bands = struct.unpack_from(">HHB", next(filter(_FRAME.match, segments), b""), 5)
    check_size(height, width)
    content = path.read_bytes()
    shape, min_side = (height, width), needed((height, width))
    may_be_mosaic = bands == 1 and height * width <= LARGEST_MOSAIC  # whose colour only a full decoding keeps
    most = min(shape) // min_side if min_side and (grey or not may_be_mosaic) else 1
    scale = next((scale for scale in (8, 4, 2) if scale <= most), 1)
    dropped = grey and (bands > 1 or (may_be_mosaic and scale > 1))
    colours = "CMYK" if bands == 4 else "GRAY" if grey or bands == 1 else "RGB"
    try:
        samples = simplejpeg.decode_jpeg(content, colours, False, False, -(-height // scale), -(-width // scale))
    except ValueError:  # only the first warning is told, and one about the header would hide any about the picture
        _refuse_damage(b"".join([content[:2], *(part for part in segments if part < _NOTES), content[scan:]]), colours)
        samples = None
    if samples is None or bands == 4:
        with JpegImagePlugin.JpegImageFile(io.BytesIO(content)) as image:
            image.draft("L" if grey else None, (width // scale, height // scale))
            return from_pillow(image, full_shape=shape, colour_dropped=dropped)
    orientation = orientation_in(lambda: _tags(segments))
    return Raster.of(samples, orientation=orientation, full_shape=shape, colour_dropped=dropped)


def _header(content: mmap.mmap) -> tuple[list[bytes], int]:
    """Its segments without any padding between them, and where the picture's data starts."""
    segments, at = list[bytes](), 2
    while found := _SEGMENT.search(content, at):
        if found[1] == _SCAN:
            return segments, found.start()
        at = found.start(2) + max(2, int.from_bytes(found[2]))
        segments.append(content[found.start() : at])
    raise EOFError("the JPEG has no whole header")


def _tags(segments: list[bytes]) -> Image.Exif:
    tags = Image.Exif()
    tags.load(next((part[4:] for part in segments if part.startswith(_EXIF, 4)), b""))
    return tags


def _refuse_damage(content: bytes, colours: str) -> None:
    try:
        simplejpeg.decode_jpeg(content, colours, min_height=1, min_width=1)
    except ValueError as error:
        if _DAMAGE.search(str(error)):
            raise
