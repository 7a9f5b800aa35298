"""Seeded synthetic scenes, so that marsight can be tried without any NASA image. No model is trained on them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from marsight.arrays import Bytes, Floats
from marsight.errors import MarsightError
from marsight.files import staged

_MAP = 1024
_METRES = 16
"""The side of the ground map, which repeats."""
_SIDE = 512
_CAMERA_HEIGHT = 2.0
_FOCAL = 1.2 * _SIDE
_SUN_RISE = 0.75
_DUST = np.array([1.0, 0.76, 0.56])
_NOTE = "A synthetic scene rendered by marsight. It is not a picture of Mars."

Ground = tuple[Floats, Floats]
"""Maps of height in metres and of albedo."""


def _noise(generator: np.random.Generator, metres: float, stretch: float = 1) -> Floats:
    """Smooth, repeating noise of unit spread, with features about `metres` wide."""
    rows, columns = np.fft.fftfreq(_MAP, _METRES / _MAP)[:, None], np.fft.rfftfreq(_MAP, _METRES / _MAP)
    spectrum = np.fft.rfft2(generator.standard_normal((_MAP, _MAP), np.float32))
    field = np.fft.irfft2(spectrum * np.exp(-(rows**2 + (columns * stretch) ** 2) * metres**2).astype(np.float32))
    return np.asarray(field / field.std())


def _gravel(generator: np.random.Generator) -> Ground:
    stones = np.sqrt(np.maximum(_noise(generator, 0.13) - 0.9, 0))
    height = 0.03 * _noise(generator, 4) + 0.001 * _noise(generator, 0.04) + 0.009 * stones
    return height, 0.6 + 0.02 * _noise(generator, 0.05) + 0.015 * _noise(generator, 1.5) - 0.1 * stones


def _dunes(generator: np.random.Generator) -> Ground:
    crests = 1 - np.abs(np.sin(np.linspace(0, 9 * np.pi, _MAP, endpoint=False) + 1.1 * _noise(generator, 4)))
    ripples = np.sin(np.linspace(0, 220 * np.pi, _MAP, endpoint=False)[:, None] + 7 * _noise(generator, 2))
    height = 0.16 * crests + 0.0012 * ripples + 0.04 * _noise(generator, 5)
    return height, 0.45 + 0.004 * _noise(generator, 0.04)


def _pavement(generator: np.random.Generator) -> Ground:
    cracks = np.minimum(*(np.abs(_noise(generator, size, 1.4) + 0.1 * _noise(generator, 0.15)) for size in (1.1, 1.8)))
    slabs = np.clip((cracks - 0.07) * 9, 0, 1)
    layers = np.round(2 * _noise(generator, 0.7, 2)) * 0.006 + 0.002 * _noise(generator, 0.07)
    return slabs * (0.025 + layers), 0.42 + slabs * (0.28 + 0.025 * _noise(generator, 0.1))


def _boulders(generator: np.random.Generator) -> Ground:
    height, albedo = _gravel(generator)
    blocks = np.clip((_noise(generator, 1.5) + 0.2 * _noise(generator, 0.4) - 1.15) * 2.5, 0, 1) ** 0.5
    facets = 0.05 * np.abs(_noise(generator, 0.5)) + 0.015 * np.abs(_noise(generator, 0.15))
    return height + blocks * (0.38 + facets), albedo - 0.12 * blocks


def _lit(ground: Ground) -> Floats:
    """Brightness under a sun that stands to the left, with cast shadows."""
    height, albedo = ground
    cell = _METRES / _MAP
    north, east = np.gradient(height, cell)
    facing = (0.75 * east + 0.3 * north + _SUN_RISE) / np.sqrt(1 + east**2 + north**2)
    level = height + np.arange(_MAP) * cell * _SUN_RISE
    sunny = level >= np.maximum.accumulate(level, axis=1) - 0.004
    return np.asarray(albedo * (0.25 + np.maximum(facing, 0) * sunny))


def _photograph(ground: Ground, pitch: float, generator: np.random.Generator) -> Bytes:
    """Project the ground, one column of the picture at a time. `pitch` is how far the camera looks down."""
    brightness = _lit(ground)
    distance = np.geomspace(1, 120, 1800)[:, None]
    across = distance * (np.arange(_SIDE) - _SIDE / 2) / _FOCAL
    at = tuple((metres * _MAP / _METRES).astype(int) % _MAP for metres in (distance + 0 * across, across + _METRES / 2))
    horizon = _SIDE / 2 - _FOCAL * pitch
    top = np.minimum.accumulate(horizon + _FOCAL * (_CAMERA_HEIGHT - ground[0][at]) / distance)
    haze = 1 - np.exp(-distance / 70)
    seen = brightness[at] * (1 - haze) + 0.6 * haze
    rows = np.arange(_SIDE)
    picture = np.empty((_SIDE, _SIDE))
    for column in range(_SIDE):
        hit = np.searchsorted(-top[:, column], -rows)
        sky = 0.95 - 0.4 * (horizon - rows) / _SIDE
        picture[:, column] = np.where(hit < len(top), seen[np.minimum(hit, len(top) - 1), column], sky)
    picture += generator.normal(0, 0.004, picture.shape)
    return np.asarray((picture[..., None] * _DUST * 255).clip(0, 255), np.uint8)


_SCENES: dict[str, tuple[Callable[[np.random.Generator], Ground], float]] = {
    "gravel": (_gravel, 0.62),
    "pavement": (_pavement, 0.36),
    "dunes": (_dunes, 0.34),
    "boulders": (_boulders, 0.3),
    "sky": (_gravel, -0.4),
}


def render_scenes(folder: Path, seed: int = 0) -> list[Path]:
    """Write the scenes as synthetic-NAME.png, and return their paths."""
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Description", _NOTE)
    paths = []
    for index, (name, (ground, pitch)) in enumerate(_SCENES.items()):
        generator = np.random.default_rng([seed, index])
        paths.append(folder / f"synthetic-{name}.png")
        if paths[-1].exists() and _NOTE.encode() not in paths[-1].read_bytes():
            raise MarsightError(f"{paths[-1]} exists and is not marsight's; choose another --out, or remove it")
        with staged(paths[-1], sync=False) as partial:
            Image.fromarray(_photograph(ground(generator), pitch, generator)).save(partial, pnginfo=notes)
    return paths
