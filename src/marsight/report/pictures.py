"""A frame as the small pictures that the pages show, in base64."""

import base64
import io
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from marsight.errors import ProductError
from marsight.products import Frame, read_frame
from marsight.runtime.evidence import evidence_map
from marsight.runtime.model import Analysis
from marsight.runtime.scene import SceneHead
from marsight.runtime.terrain import resize_codes

_GOOD_ENOUGH = 0.65
"""Of the size that is asked for. JPEG decodes at halves of its size, and this spares resizing the next larger."""


def page_pictures(analysis: Analysis, head: SceneHead | None, side: int) -> dict[str, str]:
    """The frame, its mask codes and its evidence map, each of about side * side pixels at most."""
    frame, path = analysis.frame, analysis.result.path
    if frame is None or not side:
        return {}
    shape = _shown_shape(frame, side)
    enough = max(1, int(_GOOD_ENOUGH * min(shape)))
    if path and ((frame.colour_dropped and not frame.identity.always_grey) or min(frame.pixels.shape[:2]) < enough):
        with suppress(ProductError):  # it was read a moment ago; if it has gone since, that reading will do
            frame = read_frame(path, min_side=enough)
    pictures = {"picture": picture_of(frame, side)}
    if analysis.codes is not None:
        pictures["codes"] = _encoded(Image.fromarray(resize_codes(analysis.codes, shape)), "PNG", compress_level=2)
    if head and analysis.outputs and (evidence := evidence_map(head, analysis.outputs)) is not None:
        pictures["evidence"] = _encoded(Image.fromarray((255 * evidence).astype(np.uint8)), "PNG")
    return pictures


def picture_of(frame: Frame, side: int) -> str:
    height, width = _shown_shape(frame, side)
    step = max(1, len(frame.pixels) // (2 * height))  # Pillow would copy the whole frame at four bytes a pixel
    small = Image.fromarray(pixels := frame.pixels[::step, ::step])
    if small.height > height or abs(small.width / small.height * height / width - 1) > 0.02:
        small = small.resize((width, height), Image.Resampling.BILINEAR)
    # Raw frames are often dim, and an overlay would hide what little shows.
    gain = min(3, 240 / max(int(pixels.max()), 1))
    return _encoded(small.point(lambda level: level * gain) if gain > 1.2 else small, "JPEG", quality=72)


def _shown_shape(frame: Frame, side: int) -> tuple[int, int]:
    height, width = frame.shape
    scale = min(1, side / (height * width) ** 0.5, 4 * side / max(height, width))
    return max(1, round(height * scale)), max(1, round(width * scale))


def _encoded(image: Image.Image, file_format: str, **options: Any) -> str:
    image.save(buffer := io.BytesIO(), file_format, **options)
    return base64.b64encode(buffer.getvalue()).decode()
