"""From a Frame to a network's input. Training calls these same functions."""

from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import Field

from marsight.arrays import Bytes, Floats
from marsight.products import Frame, Source, read_frame
from marsight.settings import Settings

BLACK = 3
"""Grey levels up to this hold no information: fill, missing data or shadow below the noise."""
STRIDE = 32
_SQUARE_UP_TO = 1.5
_MOST_PIXELS = 384 * 4608  # of a panorama at the network's size; its logits must fit in 128 MiB
_IMAGENET_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)[:, None, None]
_IMAGENET_SPREAD = 255 * np.array([0.229, 0.224, 0.225], np.float32)[:, None, None]


class Preprocessing(Settings):
    method: Literal["grey-standardized", "rgb-imagenet", "grey-imagenet"] = "grey-standardized"
    """`rgb-imagenet` is the papers': every frame becomes a colour square, with ImageNet's mean and spread taken out.
    `grey-imagenet` drops the colour first, for a network that has seen none."""
    side: Annotated[int, Field(ge=32, le=2048, multiple_of=32)] = 256
    panorama_side: Annotated[int, Field(ge=32, le=1024, multiple_of=32)] | None = None
    """The short side of a panorama, whose ground is farther off than a single frame's. By default `side`."""

    def read(self, source: Source) -> Frame:
        return read_frame(source, min_side=self._side_needed, grey=self.method != "rgb-imagenet")

    def picture(self, frame: Frame) -> Bytes:
        """The frame at the network's size: grey (height, width), or colour (height, width, 3)."""
        if self.method == "grey-standardized":
            return to_grey(frame, input_shape(frame.shape, self._short_side(frame.shape)))
        square = Image.fromarray(frame.pixels).resize((self.side, self.side), Image.Resampling.BILINEAR)
        return np.asarray((square if self.method == "rgb-imagenet" else square.convert("L")).convert("RGB"))

    def _side_needed(self, shape: tuple[int, int]) -> int:
        return min(input_shape(shape, self._short_side(shape))) if self.method == "grey-standardized" else self.side

    def _short_side(self, shape: tuple[int, int]) -> int:
        if self.panorama_side and max(shape) > _SQUARE_UP_TO * min(shape):
            return max(self.side, min(self.panorama_side, min(shape) // STRIDE * STRIDE))
        return self.side


def to_input(picture: Bytes) -> Floats:
    """A picture as its network takes it: (channels, height, width)."""
    if picture.ndim == 2:
        return standardize(picture)[None]
    return np.asarray((picture.transpose(2, 0, 1).astype(np.float32, order="C") - _IMAGENET_MEAN) / _IMAGENET_SPREAD)


def input_shape(shape: tuple[int, int], side: int) -> tuple[int, int]:
    """A square for ordinary frames. A panorama keeps its aspect, since squeezing it would ruin the ground's texture."""
    aspect = max(shape) / min(shape)
    if aspect <= _SQUARE_UP_TO:
        return side, side
    side = min(side, max(2, int((_MOST_PIXELS / aspect) ** 0.5 / STRIDE)) * STRIDE)
    long = round(min(side * aspect, _MOST_PIXELS / side) / STRIDE) * STRIDE
    return (side, long) if shape[1] > shape[0] else (long, side)


def to_grey(frame: Frame, shape: tuple[int, int]) -> Bytes:
    """Resize to (height, width) and drop the colour, whose cast differs with every camera and calibration."""
    if frame.pixels.shape == shape:
        return frame.pixels
    grey = frame.pixels
    if grey.ndim == 3:  # in strips, because Pillow holds colour at four bytes a pixel
        strips = np.array_split(grey, min(len(grey), 1 + (grey.size >> 20)))
        grey = np.vstack([np.asarray(Image.fromarray(strip).convert("L")) for strip in strips])
    return np.asarray(Image.fromarray(grey).resize((shape[1], shape[0]), Image.Resampling.BILINEAR, reducing_gap=2))


def levels_of(grey: Bytes) -> tuple[float, float]:
    """The mean and spread of the pixels that are not black."""
    probe = grey[::2, ::2]
    lit = probe[probe > BLACK].astype(np.float32)
    mean, spread = (float(lit.mean()), float(lit.std())) if lit.size > probe.size // 20 else (BLACK, 0)
    return mean, max(spread, 0.03 * mean, 1.5)  # the floor keeps a flat frame's noise from becoming texture


def standardize(grey: Bytes, levels: tuple[float, float] | None = None) -> Floats:
    """Give the picture zero mean and unit spread, so that exposure and stretch do not change the answer.

    A tile is given the `levels` of its whole panorama.
    """
    mean, spread = levels or levels_of(grey)
    values = np.subtract(grey, mean, dtype=np.float32)
    values /= spread
    return values.clip(-4, 4, out=values)
