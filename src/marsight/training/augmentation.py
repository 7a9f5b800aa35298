"""Random changes to a grey picture."""

import numpy as np
import torch
from PIL import Image, ImageEnhance, ImageFilter
from torch import Tensor
from torch.nn import functional

from marsight.arrays import Bytes, Flags, Floats


def draw_transform(generator: np.random.Generator, *, whole: bool, upright: bool) -> Tensor:
    """A (2, 3) map from the view to the source, both spanning -1 to 1."""
    if whole:
        scale, angle = generator.uniform(0.93, 1, 2), 0.0
    else:
        # From a close-up, as a narrow camera would see the ground, to a frame with black fill around it.
        scale = np.exp(generator.uniform(np.log(0.4), np.log(1.15)) + generator.uniform(-0.15, 0.15, 2))
        angle = generator.normal(0, 0.06)
    if not upright and generator.random() < 0.15:  # the arm's camera is held any way up
        angle += generator.integers(4) * np.pi / 2
    shift = generator.uniform(-1, 1, 2) * np.abs(1 - scale)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = np.diag(scale) @ turn @ np.diag([generator.choice([-1, 1]), 1])
    return torch.tensor(np.column_stack([linear, shift]), dtype=torch.float32)


def warp(source: Bytes | Flags | Tensor, transform: Tensor, side: int, mode: str) -> Tensor:
    """Resample (height, width) or (channels, height, width). Outside the source is zero."""
    values = source.float() if isinstance(source, Tensor) else torch.from_numpy(source.astype(np.float32))
    centres = (torch.arange(side) * 2 + 1) / side - 1
    grid = centres[:, None] * transform[:, 0] + (centres[:, None, None] * transform[:, 1] + transform[:, 2])
    warped = functional.grid_sample(values.reshape(1, -1, *values.shape[-2:]), grid[None], mode, align_corners=False)
    return warped.reshape(*values.shape[:-2], side, side)


def with_graft(grey: Bytes, donor: Bytes, outline: Flags, generator: np.random.Generator) -> tuple[Bytes, Flags]:
    """Blend the outlined part of `donor` into a picture, at a new place and size. Also gives where it went."""
    transform = draw_transform(generator, whole=False, upright=True) * generator.uniform(1, 1.5)
    moved, placed, inside = warp(
        np.stack([donor, outline, np.ones_like(donor)]), transform, len(grey), "bilinear"
    ).numpy()
    weight, around = (
        _blurred((255 * placed).astype(np.uint8), len(grey) * share) / 255 * inside for share in (0.012, 0.06)
    )
    # Matching the surroundings, not the graft itself, keeps a trail as much darker than its ground as it was.
    around *= 1 - weight
    gain = ((grey * around).sum() + 1) / ((moved * around).sum() + 1)
    return (grey + weight * (gain * moved - grey)).round().clip(0, 255).astype(np.uint8), placed > 0.5


def _blurred(grey: Bytes, radius: float) -> Floats:
    return np.asarray(Image.fromarray(grey).filter(ImageFilter.GaussianBlur(radius)), np.float32)


def dark_columns(side: int, generator: np.random.Generator) -> Bytes:
    """Sometimes, the masked columns at the sides of a full Mastcam frame."""
    columns = np.zeros(side, np.uint8)
    if generator.random() < 0.08:
        columns[: generator.integers(1, 2 + side // 32)] = columns[-generator.integers(1, 2 + side // 32) :] = 1
    return columns


def under_sky(grey: Bytes, generator: np.random.Generator) -> tuple[Bytes, Flags]:
    """Paint sky above a horizon, which may curve as in a fisheye. Few masked frames show any."""
    rows, columns = np.mgrid[-1 : 1 : len(grey) * 1j, -1 : 1 : len(grey) * 1j]
    ridges = generator.normal(0, generator.uniform(0, 0.01), len(grey)).cumsum()
    bend = generator.normal(0, 0.1) * columns + generator.uniform(-0.05, 0.4) * columns**2
    sky = rows < generator.uniform(-0.9, 0.1) + bend + ridges
    glow = 1 + generator.normal(0, 0.12) * rows + generator.normal(0, 0.1) * columns
    glow -= generator.uniform(0, 0.3) * (rows**2 + columns**2)
    levels = grey.mean() * generator.uniform(0.7, 2.4) * glow + generator.normal(0, generator.uniform(0, 1), grey.shape)
    return np.where(sky, levels.round().clip(0, 255), grey).astype(np.uint8), sky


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
    return np.asarray(levels.round().clip(0, 255), np.uint8)


def ruined(grey: Bytes, generator: np.random.Generator) -> Bytes:
    """A frame with nothing left to judge: far out of focus, or an even glow, with or without sensor noise."""
    radius = len(grey) * float(np.exp(generator.uniform(np.log(0.025), np.log(0.3))))
    levels = _blurred(grey, radius)
    noise = generator.standard_normal(levels.shape) * generator.choice([0, 1, 3, 12]) * generator.random()
    return np.asarray((levels + noise).round().clip(0, 255), np.uint8)
