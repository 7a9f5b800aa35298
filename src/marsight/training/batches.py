"""Augmented batches. A batch depends on the seed and its step alone, so a resumed run sees the same ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageEnhance, ImageFilter
from torch import Tensor
from torch.nn import functional

from marsight.arrays import Bytes, Flags, Floats
from marsight.datasets.masks import UNLABELLED
from marsight.runtime.preprocessing import standardize
from marsight.training.corpus import Example
from marsight.training.recipe import Recipe
from marsight.training.teacher import Targets
from marsight.vocabulary import BIG_ROCK, SAND, SCENES

NO_SCENE = -1
_LABEL_STRIDE = 4
_PATCH_STRIDE = 16


class Batch(NamedTuple):
    """Maps are at a quarter of the image's size, and UNLABELLED where nothing is known."""

    image: Tensor
    terrain: Tensor
    is_terrain: Tensor
    tracks: Tensor
    scene: Tensor
    """NO_SCENE where the frame has none, or the crop may have cut away what decided it."""
    frame_target: Tensor
    patch_target: Tensor
    """The teacher's features, or zeros where it did not see what the student sees."""


class Batches:
    def __init__(self, examples: Sequence[Example], targets: Targets | None, recipe: Recipe) -> None:
        self._examples, self._targets, self._recipe = examples, targets, recipe
        self._chances = _chances(examples)

    def at(self, step: int) -> Batch:
        recipe = self._recipe
        generator = np.random.default_rng([recipe.seed, step])
        side = recipe.sides[step * len(recipe.sides) // recipe.steps]
        chosen = generator.choice(len(self._examples), recipe.batch, p=self._chances)
        views = [self._view(int(index), side, generator) for index in chosen]
        return Batch(*(torch.stack(column) for column in zip(*views, strict=True)))

    def _view(self, index: int, side: int, generator: np.random.Generator) -> Batch:
        example = self._examples[index]
        whole = generator.random() < (0.3 if example.scene is None else 0.6)
        transform = _draw_transform(generator, whole=whole, upright=example.mask is not None)
        dark = np.broadcast_to(_dark_columns(len(example.grey), generator), example.grey.shape)
        shade = np.where(dark, np.uint8(generator.integers(20)), example.grey)
        mask = np.full_like(shade, UNLABELLED) if example.mask is None else example.mask
        maps = _warp(np.stack([mask, example.tracks, 1 - dark]), transform, side // _LABEL_STRIDE, "nearest").long()
        outside = maps[2] == 0
        terrain, tracks = maps[0].masked_fill(outside, UNLABELLED), maps[1].masked_fill(outside, 0)
        is_terrain = (terrain if example.mask is None else (terrain != UNLABELLED).long()).masked_fill(outside, 0)
        scene = example.scene if whole and example.scene is not None else NO_SCENE
        frame_target, patch_target = torch.zeros(1), torch.zeros(1, 1, 1)
        if self._targets:
            frame_target = self._targets.frames[index] * whole
            patch_target = _warp(self._targets.patches[index], transform, side // _PATCH_STRIDE, "bilinear")

        grey = _warp(shade, transform, side, "bilinear").round().byte().numpy()
        if not whole and generator.random() < 0.12:
            grey, sky = _under_sky(grey, generator)
            above = torch.from_numpy(sky[_LABEL_STRIDE // 2 :: _LABEL_STRIDE, _LABEL_STRIDE // 2 :: _LABEL_STRIDE])
            terrain[above], is_terrain[above], tracks[above], patch_target = UNLABELLED, 0, 0, patch_target * 0
        if generator.random() < 0.025:
            grey, scene = _ruined(grey, generator), SCENES.index("invalid")
            terrain, is_terrain, tracks = terrain.fill_(UNLABELLED), is_terrain.zero_(), tracks.zero_()
            frame_target, patch_target = frame_target * 0, patch_target * 0
        image = torch.from_numpy(standardize(_retoned(grey, generator)))[None]
        return Batch(image, terrain, is_terrain, tracks, torch.tensor(scene), frame_target, patch_target)


def _chances(examples: Sequence[Example]) -> Floats:
    """Show rare things more often: hazards, tracks and the smaller scenes."""
    scene_boost = {SCENES.index("artifacts"): 0.5, SCENES.index("rover_tracks"): 5, SCENES.index("regolith"): 1.3}
    weights = []
    for example in examples:
        weight = scene_boost.get(-1 if example.scene is None else example.scene, 1.0)
        if example.mask is None:
            weight *= 0.6
        else:
            weight += 2.5 * ((example.mask == BIG_ROCK).mean() > 0.005) + 0.7 * ((example.mask == SAND).mean() > 0.02)
        weights.append(weight + 1.0 * (example.tracks == 1).any())
    return np.asarray(np.array(weights) / np.sum(weights))


def _draw_transform(generator: np.random.Generator, *, whole: bool, upright: bool) -> Tensor:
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


def _warp(source: Bytes | Tensor, transform: Tensor, side: int, mode: str) -> Tensor:
    """Resample (height, width) or (channels, height, width). Outside the source is zero."""
    values = source.float() if isinstance(source, Tensor) else torch.from_numpy(source.astype(np.float32))
    centres = (torch.arange(side) * 2 + 1) / side - 1
    grid = centres[:, None] * transform[:, 0] + (centres[:, None, None] * transform[:, 1] + transform[:, 2])
    warped = functional.grid_sample(values.reshape(1, -1, *values.shape[-2:]), grid[None], mode, align_corners=False)
    return warped.reshape(*values.shape[:-2], side, side)


def _dark_columns(side: int, generator: np.random.Generator) -> Bytes:
    """Sometimes, the masked columns at the sides of a full Mastcam frame."""
    columns = np.zeros(side, np.uint8)
    if generator.random() < 0.08:
        columns[: generator.integers(1, 2 + side // 32)] = columns[-generator.integers(1, 2 + side // 32) :] = 1
    return columns


def _under_sky(grey: Bytes, generator: np.random.Generator) -> tuple[Bytes, Flags]:
    """Paint sky above a horizon, which may curve as in a fisheye. Few masked frames show any, and it looks like sand."""
    rows, columns = np.mgrid[-1 : 1 : len(grey) * 1j, -1 : 1 : len(grey) * 1j]
    ridges = generator.normal(0, generator.uniform(0, 0.01), len(grey)).cumsum()
    bend = generator.normal(0, 0.1) * columns + generator.uniform(-0.05, 0.4) * columns**2
    sky = rows < generator.uniform(-0.9, 0.1) + bend + ridges
    glow = 1 + generator.normal(0, 0.12) * rows + generator.normal(0, 0.1) * columns
    glow -= generator.uniform(0, 0.3) * (rows**2 + columns**2)
    levels = grey.mean() * generator.uniform(0.7, 2.4) * glow + generator.normal(0, generator.uniform(0, 1), grey.shape)
    return np.where(sky, levels.round().clip(0, 255), grey).astype(np.uint8), sky


def _retoned(grey: Bytes, generator: np.random.Generator) -> Bytes:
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


def _ruined(grey: Bytes, generator: np.random.Generator) -> Bytes:
    """A frame with nothing left to judge: far out of focus, or an even glow, with or without sensor noise."""
    radius = len(grey) * float(np.exp(generator.uniform(np.log(0.025), np.log(0.3))))
    levels = np.asarray(Image.fromarray(grey).filter(ImageFilter.GaussianBlur(radius)), np.float32)
    noise = generator.standard_normal(levels.shape) * generator.choice([0, 1, 3, 12]) * generator.random()
    return np.asarray((levels + noise).round().clip(0, 255), np.uint8)
