"""What dust, optics, darkness, the sensor and the link do to a grey frame, each at a strength from 0 to 1."""

import io
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from marsight.arrays import Bytes, Floats


def to_levels(values: Floats) -> Bytes:
    return np.asarray(values.round().clip(0, 255), np.uint8)


def blurred(grey: Bytes, radius: float) -> Floats:
    return np.asarray(Image.fromarray(grey).filter(ImageFilter.GaussianBlur(radius)), np.float32)


def _field(grey: Bytes, cells: int, generator: Generator) -> Floats:
    """Smooth noise of the frame's size, between about 0 and 1."""
    coarse = Image.fromarray(generator.random((cells, cells), np.float32))
    return np.asarray(coarse.resize(grey.shape[::-1], Image.Resampling.BICUBIC))


def dust(grey: Bytes, strength: float, generator: Generator) -> Bytes:
    """An uneven veil that hides up to 80% of the light, and grains on the lens."""
    veil = strength * (0.5 + 0.3 * _field(grey, 4, generator))
    grains = (6 * (_field(grey, 28, generator) - 0.9)).clip(0, 0.5) * strength
    return to_levels((grey + veil * (1.3 * grey.mean() - grey)) * (1 - grains))


def blur(grey: Bytes, strength: float, _: Generator) -> Bytes:
    """A Gaussian of up to 3 pixels in 256."""
    return to_levels(blurred(grey, 3 * strength * min(grey.shape) / 256))


def low_light(grey: Bytes, strength: float, generator: Generator) -> Bytes:
    """Down to a tenth of the light, with its shot noise."""
    light = grey * np.float32(0.1**strength)
    return to_levels(light + generator.standard_normal(grey.shape, np.float32) * np.sqrt(strength * (1 + light / 4)))


def noise(grey: Bytes, strength: float, generator: Generator) -> Bytes:
    """Gaussian, with a spread of up to 25 grey levels."""
    return to_levels(grey + 25 * strength * generator.standard_normal(grey.shape, np.float32))


def jpeg(grey: Bytes, strength: float, _: Generator) -> Bytes:
    """Quality from 45 down to 5."""
    Image.fromarray(grey).save(file := io.BytesIO(), "JPEG", quality=round(45 / 9**strength))
    return np.asarray(Image.open(file))


def dropped_lines(grey: Bytes, strength: float, generator: Generator) -> Bytes:
    """Up to a fifth of the rows are black, singly or in bands."""
    band = generator.choice([1, 2, 8])
    lost = (generator.random(len(grey)) < strength / 5).repeat(band)[: len(grey)]
    return np.asarray(grey * ~lost[:, None])


DEGRADATIONS: dict[str, Callable[[Bytes, float, Generator], Bytes]] = {
    "dust": dust,
    "blur": blur,
    "low light": low_light,
    "noise": noise,
    "JPEG": jpeg,
    "dropped lines": dropped_lines,
}
