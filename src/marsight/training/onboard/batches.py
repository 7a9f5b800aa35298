"""Augmented batches. A batch depends on the seed and its step alone, so a resumed run sees the same ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from marsight.arrays import Floats
from marsight.datasets.masks import UNLABELLED
from marsight.runtime.preprocessing import standardize
from marsight.runtime.terrain import resize_codes
from marsight.training.onboard import augmentation
from marsight.training.onboard.corpus import Example
from marsight.training.onboard.hardware import find_hardware
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import BIG_ROCK, SAND, SCENES

NO_SCENE = -1
_TRACKS_SCENE = SCENES.index("rover_tracks")
_GROUND_SCENES = (SCENES.index("rocks"), SCENES.index("regolith"))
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
    def __init__(self, examples: Sequence[Example], targets: Targets | None, recipe: OnboardRecipe) -> None:
        self._examples, self._targets, self._recipe = examples, targets, recipe
        self._chances = _chances(examples)
        self._hardware = find_hardware(examples, targets) if targets else np.zeros((len(examples), 1, 1), bool)
        self._tracked = [example for example in examples if example.scene is not None and (example.tracks == 1).any()]
        self._tracked += [example for example in self._tracked if example.scene == _TRACKS_SCENE]  # twice as often
        self._trackless = [example for example in examples if _is_bare_ground(example)]

    def at(self, step: int) -> Batch:
        recipe = self._recipe
        generator = np.random.default_rng([recipe.seed, step])
        side = recipe.sides[step * len(recipe.sides) // recipe.steps]
        chosen = generator.choice(len(self._examples), recipe.batch, p=self._chances)
        views = [self._view(int(index), side, generator) for index in chosen]
        return Batch(*(torch.stack(column) for column in zip(*views, strict=True)))

    def _view(self, index: int, side: int, generator: np.random.Generator) -> Batch:
        example = self._examples[index]
        grafted = bool(self._tracked) and _is_bare_ground(example) and generator.random() < 0.3
        if grafted:
            example = self._grafted(example, generator)
        whole = generator.random() < (0.3 if example.scene is None else 0.6)
        fisheye = not whole and example.mask is not None and generator.random() < 0.15
        transform = augmentation.draw_transform(
            generator, whole=whole, upright=example.mask is not None, fisheye=fisheye
        )
        dark = np.broadcast_to(augmentation.dark_columns(len(example.grey), generator), example.grey.shape)
        shade = np.where(dark, np.uint8(generator.integers(20)), example.grey)
        mask = np.full_like(shade, UNLABELLED) if example.mask is None else example.mask
        maps = augmentation.warp(
            np.stack([mask, example.tracks, 1 - dark]), transform, side // _LABEL_STRIDE, "nearest"
        ).long()
        outside = maps[2] == 0
        terrain, tracks = maps[0].masked_fill(outside, UNLABELLED), maps[1].masked_fill(outside, 0)
        is_terrain = (terrain if example.mask is None else (terrain != UNLABELLED).long()).masked_fill(outside, 0)
        is_terrain[augmentation.warp(self._hardware[index], transform, len(terrain), "bilinear") > 0.6] = 0
        scene = example.scene if whole and example.scene is not None else NO_SCENE
        frame_target, patch_target = torch.zeros(1), torch.zeros(1, 1, 1)
        if self._targets:
            frame_target = self._targets.frames[index] * whole
            patch_target = augmentation.warp(self._targets.patches[index], transform, side // _PATCH_STRIDE, "bilinear")
            frame_target, patch_target = frame_target * (not grafted), patch_target * (not grafted)

        grey = augmentation.warp(shade, transform, side, "bilinear").round().byte().numpy()
        covered = np.zeros(grey.shape, bool)
        if not whole and generator.random() < (0.75 if fisheye else 0.12):
            grey, covered = augmentation.under_sky(grey, generator, fisheye=fisheye)
        if fisheye:
            grey, blocked = augmentation.as_hazcam(grey, generator)
            covered |= blocked
        if covered.any():
            hidden = torch.from_numpy(resize_codes(covered.view(np.uint8), (len(terrain), len(terrain))) > 0)
            terrain[hidden], is_terrain[hidden], tracks[hidden], patch_target = UNLABELLED, 0, 0, patch_target * 0
        if generator.random() < 0.025:
            grey, scene = augmentation.ruined(grey, generator), SCENES.index("invalid")
            terrain, is_terrain, tracks = terrain.fill_(UNLABELLED), is_terrain.zero_(), tracks.zero_()
            frame_target, patch_target = frame_target * 0, patch_target * 0
        image = torch.from_numpy(standardize(augmentation.retoned(grey, generator)))[None]
        return Batch(image, terrain, is_terrain, tracks, torch.tensor(scene), frame_target, patch_target)

    def _grafted(self, example: Example, generator: np.random.Generator) -> Example:
        """Put another frame's tracks on this ground: there are too few frames with tracks to show them on every kind.

        Some grafts are of bare ground, so that a seam is no sign of tracks.
        """
        tracked, bare = (group[generator.integers(len(group))] for group in (self._tracked, self._trackless))
        donor = tracked if generator.random() < 0.65 else bare
        grey, placed = augmentation.with_graft(example.grey, donor.grey, tracked.tracks == 1, generator)
        if donor is bare:
            return Example(grey, example.scene, None, example.tracks)
        distinct = tracked.scene == _TRACKS_SCENE and placed.mean() > 0.02
        return Example(grey, _TRACKS_SCENE if distinct else None, None, placed.astype(np.uint8))


def _is_bare_ground(example: Example) -> bool:
    return example.scene in _GROUND_SCENES and not example.tracks.any()


def _chances(examples: Sequence[Example]) -> Floats:
    """Show rare things more often: hazards, tracks and the smaller scenes."""
    scene_boost = {SCENES.index("artifacts"): 0.5, _TRACKS_SCENE: 4, SCENES.index("regolith"): 1.3}
    weights = []
    for example in examples:
        weight = scene_boost.get(-1 if example.scene is None else example.scene, 1.0)
        if example.mask is None:
            weight *= 0.6
        else:
            weight += 2.5 * ((example.mask == BIG_ROCK).mean() > 0.005) + 0.7 * ((example.mask == SAND).mean() > 0.02)
        weights.append(weight + 1.0 * (example.tracks == 1).any())
    return np.asarray(np.array(weights) / np.sum(weights))
