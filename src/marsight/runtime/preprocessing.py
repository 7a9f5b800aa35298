"""From a Frame to a network's input. Training calls these same functions."""

import numpy as np
from PIL import Image

from marsight.arrays import Bytes, Floats
from marsight.products import Frame

BLACK = 3
"""Grey levels up to this hold no information: fill, missing data or shadow below the noise."""
_STRIDE = 32
_SQUARE_UP_TO = 1.5
_LONGEST_ASPECT = 6  # wider ones would not fit in 128 MiB


def input_shape(shape: tuple[int, int], side: int) -> tuple[int, int]:
    """A square for ordinary frames. A panorama keeps its aspect, since squeezing it would ruin the ground's texture."""
    aspect = max(shape) / min(shape)
    if aspect <= _SQUARE_UP_TO:
        return side, side
    long = round(side * min(aspect, _LONGEST_ASPECT) / _STRIDE) * _STRIDE
    return (side, long) if shape[1] > shape[0] else (long, side)


def to_grey(frame: Frame, shape: tuple[int, int]) -> Bytes:
    """Resize to (height, width) and drop the colour, whose cast differs with every camera and calibration."""
    if frame.pixels.shape == shape:
        return frame.pixels
    image = Image.fromarray(frame.pixels)
    grey = image if image.mode == "L" else image.convert("L")
    return np.asarray(grey.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, reducing_gap=2))


def standardize(grey: Bytes) -> Floats:
    """Give the picture zero mean and unit spread, so that exposure and stretch do not change the answer."""
    probe = grey[::2, ::2]
    lit = probe[probe > BLACK].astype(np.float32)
    mean, spread = (float(lit.mean()), float(lit.std())) if lit.size > probe.size // 20 else (BLACK, 0)
    levels = np.subtract(grey, mean, dtype=np.float32)
    levels /= max(spread, 0.03 * mean, 1.5)  # the floor keeps a flat frame's noise from becoming texture
    return levels.clip(-4, 4, out=levels)
