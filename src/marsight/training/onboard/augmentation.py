"""Random changes to a grey picture."""

from functools import cache

import numpy as np
import torch
from PIL import Image, ImageEnhance
from torch import Tensor
from torch.nn import functional

from marsight.arrays import Bytes, Flags, Floats
from marsight.evaluation.degradations import DEGRADATIONS, blurred, to_levels


def draw_transform(generator: np.random.Generator, *, whole: bool, upright: bool, fisheye: bool = False) -> Tensor:
    """A (2, 4) map from the view's (x, y, 1, x squared) to the source's (x, y), all spanning -1 to 1."""
    if whole:
        scale, angle = generator.uniform(0.93, 1, 2), 0.0
    else:
        # From a close-up, as a narrow camera would see the ground, to a frame with black fill around it.
        scale = np.exp(generator.uniform(np.log(0.4), np.log(1.15)) + generator.uniform(-0.15, 0.15, 2))
        angle = generator.normal(0, 0.06)
    if fisheye:
        scale = generator.uniform(0.8, 1.1, 2)
    if not upright and generator.random() < 0.15:  # the arm's camera is held any way up
        angle += generator.integers(4) * np.pi / 2
    shift = generator.uniform(-1, 1, 2) * np.abs(1 - scale)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.diag(scale) @ turn @ np.diag([generator.choice([-1, 1]), 1])
    bend = [0, -generator.uniform(0.1, 0.45) if fisheye else 0]
    return torch.tensor(np.column_stack([linear, shift, bend]), dtype=torch.float32)


def warp(source: Bytes | Flags | Tensor, transform: Tensor, side: int, mode: str) -> Tensor:
    """Resample (height, width) or (channels, height, width). Outside the source is zero."""
    values = source.float() if isinstance(source, Tensor) else torch.from_numpy(source.astype(np.float32))
    centres = (torch.arange(side) * 2 + 1) / side - 1
    across = centres[:, None] * transform[:, 0] + centres[:, None] ** 2 * transform[:, 3]
    grid = across + (centres[:, None, None] * transform[:, 1] + transform[:, 2])
    warped = functional.grid_sample(values.reshape(1, -1, *values.shape[-2:]), grid[None], mode, align_corners=False)
    return warped.reshape(*values.shape[:-2], side, side)


def with_graft(grey: Bytes, donor: Bytes, outline: Flags, generator: np.random.Generator) -> tuple[Bytes, Flags]:
    """Blend the outlined part of `donor` into a picture, at a new place and size. Also gives where it went."""
    transform = draw_transform(generator, whole=False, upright=True) * generator.uniform(1, 1.5)
    moved, placed, inside = warp(
        np.stack([donor, outline, np.ones_like(donor)]), transform, len(grey), "bilinear"
    ).numpy()
    weight, around = (
        blurred((255 * placed).astype(np.uint8), len(grey) * share) / 255 * inside for share in (0.012, 0.06)
    )
    # Matching the surroundings, not the graft itself, keeps a trail as much darker than its ground as it was.
    around *= 1 - weight
    gain = ((grey * around).sum() + 1) / ((moved * around).sum() + 1)
    return to_levels(grey + weight * (gain * moved - grey)), placed > 0.5


def black_fill(side: int, generator: np.random.Generator, *, mosaic: bool) -> Flags:
    """Sometimes, the masked columns at the sides of a full Mastcam frame, or the stepped edges of a mosaic."""
    fill = np.zeros((side, side), bool)
    if generator.random() < 0.08:
        fill[:, : generator.integers(1, 2 + side // 32)] = fill[:, -generator.integers(1, 2 + side // 32) :] = True
    return fill | mosaic_edges(side, generator) if mosaic and generator.random() < 0.15 else fill


def mosaic_edges(side: int, generator: np.random.Generator) -> Flags:
    fill, (rows, columns) = np.zeros((side, side), bool), _coordinates(side)
    for sign in (1, -1):
        step = generator.uniform(0, 0.3) * np.sign(columns - generator.uniform(-1, 1))
        fill |= sign * rows + generator.normal(0, 0.06) * columns + step > generator.uniform(0.6, 1.1)
    return fill


def with_band(grey: Bytes, donor: Bytes, generator: np.random.Generator) -> tuple[Bytes, slice]:
    """Blend `donor`, squeezed to a band, into the upper part of a picture. Also gives its rows."""
    side = len(grey)
    height = round(side * generator.uniform(0.1, 0.4))
    rows = slice(top := int(generator.integers(side // 2)), top + height)
    band = np.asarray(Image.fromarray(donor).resize((side, height), Image.Resampling.BILINEAR), np.float32)
    band *= generator.uniform(0.8, 1.1) * (grey[rows].mean() + 1) / (band.mean() + 1)
    weight = np.minimum(1, np.minimum(np.arange(height) + 1, height - np.arange(height)) / 4)[:, None]
    blended = grey.copy()
    blended[rows] = to_levels(grey[rows] + weight * (band - grey[rows]))
    return blended, rows


def under_shadow(grey: Bytes, generator: np.random.Generator) -> Bytes:
    """The rover's shadow, which flattens the ground's texture as sand does."""
    rows, columns = _coordinates(len(grey))
    inside = (
        rows - generator.uniform(0, 2) * (columns - generator.uniform(-1, 1)) ** 2 + 2 * _blocks(len(grey), generator)
    )
    flat = grey + generator.uniform(0.2, 0.7) * (blurred(grey, 4) - grey)
    return to_levels(np.where(inside > generator.uniform(-0.7, 0.4), flat * generator.uniform(0.2, 0.6), grey))


def with_hill(grey: Bytes, sky: Flags, generator: np.random.Generator) -> Bytes:
    """Darken a painted sky, or not, above a smooth far mountain that may be much brighter."""
    rows, columns = _coordinates(len(grey))
    summit = 2 * sky[:, len(sky) // 2].mean() - 1 - generator.uniform(0.03, 0.3)
    hill = rows > summit + generator.uniform(0.1, 1) * np.abs(columns - generator.uniform(-0.6, 0.6)) ** 1.5
    gain = np.where(hill, generator.uniform(0.8, 2.2), generator.uniform(0.4, 1.1))
    return to_levels(np.where(sky, grey * gain, grey))


def under_sky(grey: Bytes, generator: np.random.Generator, *, fisheye: bool) -> tuple[Bytes, Flags]:
    """Paint sky and hazy hills above a horizon, and give where they are. Few masked frames show any."""
    rows, columns = _coordinates(len(grey))
    curve = generator.uniform(0.15, 0.5) if fisheye else generator.uniform(-0.05, 0.1)
    horizon = (
        generator.uniform(-0.9, -0.3 if fisheye else 0.1) + generator.normal(0, 0.1) * columns + curve * columns**2
    )
    ridges = generator.normal(0, generator.uniform(0, 0.006), len(grey)).cumsum()
    hills = generator.uniform(-0.1, 0.2) * np.sin(generator.uniform(1, 4) * columns + generator.uniform(0, 7))
    glow = np.exp(generator.normal(0, 0.15) * rows + generator.normal(0, 0.12) * columns)
    glow *= 1 - generator.uniform(0, 0.3) * (rows**2 + columns**2)
    glow *= np.where(rows > horizon - hills + ridges, generator.uniform(0.75, 1.2), 1)
    levels = grey.mean() * np.exp(generator.uniform(-0.3, 0.9)) * glow
    levels += generator.normal(0, generator.uniform(0, 1), grey.shape)
    sky = rows < horizon + ridges
    haze = np.where(sky, 1, generator.uniform(0, 0.7) * np.exp(np.minimum(0, horizon + ridges - rows) * 15))
    return to_levels(grey + haze * (levels - grey)), sky


def as_hazcam(grey: Bytes, generator: np.random.Generator) -> tuple[Bytes, Flags]:
    """Add a wide lens's dark edges, the rover's shadow, and its own dark parts at the rim. Also gives those parts."""
    rows, columns = _coordinates(len(grey))
    rough = [_blocks(len(grey), generator) for _ in range(2)]
    light = np.exp(-generator.uniform(0, 1) * (columns**2 + (rows + generator.uniform(0, 0.6)) ** 2 / 2))
    shadow = rows - generator.uniform(0, 1.5) * columns**2 + rough[0] > generator.uniform(-0.4, 1.2)
    levels = grey * light * np.where(shadow & (rows > -0.3), generator.uniform(0.15, 0.5), 1)
    blocked = np.hypot(rows * generator.uniform(0.6, 1), columns) + rough[1] > generator.uniform(1, 1.4)
    return to_levels(np.where(blocked, grey.mean() * generator.uniform(0.03, 0.25), levels)), blocked


@cache
def _coordinates(side: int) -> Floats:
    return np.asarray(np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j], np.float32)


def _blocks(side: int, generator: np.random.Generator) -> Floats:
    """Blocky noise, which gives an outline the corners of machinery."""
    noise = Image.fromarray(generator.normal(0, 0.08, (12, 12)).astype(np.float32))
    return np.asarray(noise.resize((side, side), Image.Resampling.NEAREST).rotate(generator.uniform(-30, 30)))


def retoned(grey: Bytes, generator: np.random.Generator) -> Bytes:
    image = Image.fromarray(grey)
    if generator.random() < 0.4:
        image = ImageEnhance.Sharpness(image).enhance(generator.uniform(0, 2.5))
    levels = np.asarray(image, np.float32)
    if generator.random() < 0.5:
        top = max(float(levels.max()), 1)
        levels /= top
        levels **= float(np.exp(generator.uniform(-0.8, 0.7)))
        levels *= generator.uniform(top, 255)
    if generator.random() < 0.2:
        levels += generator.standard_normal(levels.shape, np.float32) * generator.uniform(0, 0.02) * levels
    return to_levels(levels)


def degraded(grey: Bytes, generator: np.random.Generator) -> tuple[Bytes, float]:
    """Sometimes, one of the faults that the robustness table measures. Also gives its strength."""
    if generator.random() > 0.2:
        return grey, 0
    fault, strength = list(DEGRADATIONS.values())[generator.integers(len(DEGRADATIONS))], generator.uniform(0.1, 1)
    return fault(grey, strength, generator), strength


def ruined(grey: Bytes, generator: np.random.Generator) -> Bytes:
    """A frame with nothing left to judge: far out of focus, or an even glow, with or without sensor noise."""
    radius = len(grey) * float(np.exp(generator.uniform(np.log(0.025), np.log(0.3))))
    levels = blurred(grey, radius)
    noise = generator.standard_normal(levels.shape) * generator.choice([0, 1, 3, 12]) * generator.random()
    return to_levels(levels + noise)
