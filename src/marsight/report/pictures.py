"""A mask as a file, and a frame as the small pictures that the page shows."""

import base64
import io
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from marsight.arrays import Bytes
from marsight.errors import ProductError
from marsight.products import read_frame
from marsight.runtime.evidence import evidence_map
from marsight.runtime.model import Analysis
from marsight.runtime.scene import SceneHead
from marsight.runtime.terrain import resize_codes
from marsight.vocabulary import BEDROCK, BIG_ROCK, SAND, SOIL

# From Okabe and Ito's palette, which colour-blind readers can tell apart. Not terrain is black.
COLOURS = {SOIL: (86, 180, 233), BEDROCK: (0, 84, 158), SAND: (240, 228, 66), BIG_ROCK: (213, 94, 0)}
_PALETTE = bytes(level for code in range(256) for level in COLOURS.get(code, (0, 0, 0)))


def mask_png(mask: Bytes) -> bytes:
    """A palette PNG: it opens in colour, and its pixel values are the class codes."""
    image = Image.fromarray(mask)
    image.putpalette(_PALETTE)
    return _encoded(image, "PNG", compress_level=2)


def page_pictures(analysis: Analysis, head: SceneHead | None, side: int) -> dict[str, str]:
    """The frame, its mask codes and its evidence map in base64, each of about side * side pixels at most."""
    frame, result = analysis.frame, analysis.result
    if frame is None or not side:
        return {}
    height, width = frame.shape
    scale = min(1, side / (height * width) ** 0.5, 4 * side / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    if frame.colour_dropped and result.path:
        with suppress(ProductError):  # it was read a moment ago; if it has gone since, grey will do
            frame = read_frame(result.path, min_side=min(size))
    step = max(1, len(frame.pixels) // (2 * size[1]))  # Pillow would copy the whole frame at four bytes a pixel
    small = Image.fromarray(frame.pixels[::step, ::step]).resize(size, Image.Resampling.BILINEAR)
    # Raw frames are often dim, and an overlay would hide what little shows.
    gain = min(3, 240 / max(int(np.asarray(small).max()), 1))
    if gain > 1.2:
        small = small.point(lambda level: level * gain)
    pictures = {"picture": _encoded(small, "JPEG", quality=72)}
    if result.mask is not None:
        pictures["codes"] = _encoded(Image.fromarray(resize_codes(result.mask, size[::-1])), "PNG", compress_level=2)
    if head and analysis.outputs and (evidence := evidence_map(head, analysis.outputs)) is not None:
        pictures["evidence"] = _encoded(Image.fromarray((255 * evidence).astype(np.uint8)), "PNG")
    return {name: base64.b64encode(content).decode() for name, content in pictures.items()}


def _encoded(image: Image.Image, file_format: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, file_format, **options)
    return buffer.getvalue()
