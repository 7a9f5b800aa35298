"""Augmented batches. A batch depends on the seed and its step alone, so a resumed run sees the same ones."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from marsight.arrays import Floats
from marsight.datasets.masks import UNLABELLED
from marsight.runtime.preprocessing import standardize
from marsight.runtime.terrain import resize_codes
from marsight.training.onboard import augmentation
from marsight.training.onboard.examples import GROUND_SCENES, NO_LABEL, Example
from marsight.training.onboard.hardware import find_hardware
from marsight.training.onboard.recipe import OnboardRecipe
from marsight.training.onboard.teacher import Targets
from marsight.vocabulary import BIG_ROCK, SAND, SCENES

_TRACKS_SCENE = SCENES.index("rover_tracks")
_LABEL_STRIDE = 4
_PATCH_STRIDE = 16
_NO_GROUND = torch.tensor([UNLABELLED, 0, 0, 0])[:, None]
"""The four maps, on a pixel that is sky, rover or fill."""


class _Chances(NamedTuple):
    """Of the views that are made up, each among the frames that it suits."""

    graft: float
    fisheye: float
    sky: float
    far_band: float = 0
    shadow: float = 0
    hill: float = 0
    mosaic_over_sky: float = 0


_USUAL, _FINISH = _Chances(0.22, 0.1, 0.12), _Chances(0.35, 0.22, 0.16, 0.2, 0.1, 0.5, 0.5)


def _happens(chance: float, generator: np.random.Generator) -> bool:
    return chance > 0 and generator.random() < chance


class Batch(NamedTuple):
    """The maps are an Example's, at a quarter of the image's size."""

    image: Tensor
    terrain: Tensor
    near: Tensor
    ground: Tensor
    tracks: Tensor
    scene: Tensor
    topic: Tensor
    """Each is NO_LABEL where the frame has none, or the crop may have cut away what decided it."""
    damage: Tensor
    frame_target: Tensor
    patch_target: Tensor
    """The teacher's features, or zeros where it did not see what the student sees."""


class Batches:
    def __init__(self, examples: Sequence[Example], targets: Targets | None, recipe: OnboardRecipe) -> None:
        self._examples, self._targets, self._recipe = examples, targets, recipe
        self.topics = 1 + max(0, *(example.topic for example in examples))
        self._shares = _shares(examples)
        self._hardware = find_hardware(examples, targets) if targets else np.zeros((len(examples), 1, 1), bool)
        self._tracked = [example for example in examples if example.scene != NO_LABEL and (example.tracks == 1).any()]
        self._tracked += [example for example in self._tracked if example.scene == _TRACKS_SCENE]  # twice as often
        self._trackless = [example for example in examples if _is_bare_ground(example)]
        covered = [example for example in examples if (example.terrain != UNLABELLED).mean() > 0.6] or list(examples)
        hazards = [example for example in covered if np.isin(example.terrain, (SAND, BIG_ROCK)).mean() > 0.15]
        self._with_terrain = covered + 2 * hazards

    def at(self, step: int) -> Batch:
        recipe = self._recipe
        generator = np.random.default_rng([recipe.seed, step])
        side = recipe.sides[min(step, recipe.steps - 1) * len(recipe.sides) // recipe.steps]
        chosen = generator.choice(len(self._examples), recipe.batch, p=self._shares)
        views = [
            self._view(int(index), side, _USUAL if step < recipe.steps else _FINISH, generator) for index in chosen
        ]
        return Batch(*(torch.stack(column) for column in zip(*views, strict=True)))

    def _view(self, index: int, side: int, chances: _Chances, generator: np.random.Generator) -> Batch:
        example = self._examples[index]
        grafted = bool(self._tracked) and _is_bare_ground(example) and _happens(chances.graft, generator)
        if grafted:
            example = self._grafted(example, generator)
        whole = generator.random() < (0.3 if example.scene == example.topic == NO_LABEL else 0.55)
        fisheye = not whole and example.surveyed and _happens(chances.fisheye, generator)
        upright = bool((example.terrain[::16, ::16] != UNLABELLED).any())
        if upright and not (whole or fisheye) and _happens(chances.far_band, generator):
            example, grafted = self._with_far_band(example, generator), True
        transform = augmentation.draw_transform(generator, whole=whole, upright=upright, fisheye=fisheye)
        fill = augmentation.black_fill(len(example.grey), generator, mosaic=upright and not whole)
        shade = np.where(fill, np.uint8(generator.integers(20) * generator.integers(2)), example.grey)
        stacked = np.stack([example.terrain, example.near, example.ground, example.tracks, ~fill])
        *_, inside = maps = augmentation.warp(stacked, transform, side // _LABEL_STRIDE, "nearest").long()
        maps = maps[:-1]
        hardware = augmentation.warp(self._hardware[index], transform, len(inside), "bilinear") > 0.6
        maps[:, (inside == 0) | (hardware & (maps[2] != 1))] = _NO_GROUND
        scene, topic = (example.scene, example.topic) if whole else (NO_LABEL, NO_LABEL)
        frame_target, patch_target = torch.zeros(1), torch.zeros(1, 1, 1)
        if self._targets:
            frame_target = self._targets.frames[index] * whole
            patch_target = augmentation.warp(self._targets.patches[index], transform, side // _PATCH_STRIDE, "bilinear")
            frame_target, patch_target = frame_target * (not grafted), patch_target * (not grafted)

        grey = augmentation.warp(shade, transform, side, "bilinear").round().byte().numpy()
        covered = np.zeros(grey.shape, bool)
        if not whole and _happens(chances.shadow, generator):
            grey = augmentation.under_shadow(grey, generator)
        if not whole and _happens(0.75 if fisheye else chances.sky, generator):
            grey, covered = augmentation.under_sky(grey, generator, fisheye=fisheye)
            if _happens(chances.hill, generator):
                grey = augmentation.with_hill(grey, covered, generator)
            if not fisheye and _happens(chances.mosaic_over_sky, generator):
                fill = augmentation.mosaic_edges(side, generator)
                grey, covered = grey * ~fill, covered | fill
        if fisheye:
            grey, blocked = augmentation.as_hazcam(grey, generator)
            covered |= blocked
        if covered.any():
            maps[:, torch.from_numpy(resize_codes(covered.view(np.uint8), (len(inside), len(inside))) > 0)] = _NO_GROUND
            patch_target = patch_target * 0
        grey, damage = augmentation.degraded(augmentation.retoned(grey, generator), generator)
        if generator.random() < 0.02:
            grey, scene, topic, damage = augmentation.ruined(grey, generator), SCENES.index("invalid"), NO_LABEL, 1
            maps[:], frame_target, patch_target = _NO_GROUND[..., None], frame_target * 0, patch_target * 0
        levels = standardize(grey)
        if not whole and generator.random() < 0.3:  # a part of a panorama is standardized with all the rest
            levels = levels * generator.uniform(0.5, 1.2) + generator.uniform(-0.6, 0.6)
        labels = torch.tensor(scene), torch.tensor(topic), torch.tensor([damage], dtype=torch.float32)
        return Batch(torch.from_numpy(levels)[None], *maps, *labels, frame_target, patch_target)  # type: ignore[call-arg]

    def _with_far_band(self, example: Example, generator: np.random.Generator) -> Example:
        """Lay another frame across this one, foreshortened as far ground is. Few labelled frames show far hazards."""
        donor = self._with_terrain[generator.integers(len(self._with_terrain))]
        grey, rows = augmentation.with_band(example.grey, donor.grey, generator)
        terrain, near, ground, tracks = np.stack([example.terrain, example.near, example.ground, example.tracks])
        shape = rows.stop - rows.start, len(grey)
        terrain[rows], ground[rows] = resize_codes(donor.terrain, shape), resize_codes(donor.ground, shape)
        near[rows] = tracks[rows] = UNLABELLED
        return replace(example, grey=grey, terrain=terrain, near=near, ground=ground, tracks=tracks)

    def _grafted(self, example: Example, generator: np.random.Generator) -> Example:
        """Put another frame's tracks on this ground: there are too few frames with tracks to show them on every kind.

        Some grafts are of bare ground, so that a seam is no sign of tracks.
        """
        tracked, bare = (group[generator.integers(len(group))] for group in (self._tracked, self._trackless))
        donor = tracked if generator.random() < 0.65 else bare
        grey, placed = augmentation.with_graft(example.grey, donor.grey, tracked.tracks == 1, generator)
        terrain, near = (np.where(placed, UNLABELLED, values) for values in (example.terrain, example.near))
        example = replace(example, grey=grey, terrain=terrain, near=near, topic=NO_LABEL)
        if donor is bare:
            return example
        distinct = tracked.scene == _TRACKS_SCENE and placed.mean() > 0.02
        return replace(example, scene=_TRACKS_SCENE if distinct else NO_LABEL, tracks=placed.astype(np.uint8))


def _is_bare_ground(example: Example) -> bool:
    return example.scene in GROUND_SCENES and not example.tracks.any()


def _shares(examples: Sequence[Example]) -> Floats:
    """Show rare things more often: hazards, tracks and the smaller scenes."""
    scene_boost = {SCENES.index("artifacts"): 0.5, _TRACKS_SCENE: 4, SCENES.index("regolith"): 1.3}
    weights = []
    for example in examples:
        weight = scene_boost.get(example.scene, 1.0)
        if (example.terrain == UNLABELLED).all():
            weight *= 0.5
        rock, sand = (example.terrain == BIG_ROCK).mean() > 0.005, (example.terrain == SAND).mean() > 0.02
        weight += (2.5 if example.surveyed else 0.7) * rock + 0.7 * sand
        weights.append(weight + 1.0 * (example.tracks == 1).any())
    return np.asarray(np.array(weights) / np.sum(weights))
