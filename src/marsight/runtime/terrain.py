"""From the network's terrain logits to a mask."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field

from marsight.arrays import Bytes, Counts, Flags, Floats
from marsight.runtime.area import Shares
from marsight.runtime.preprocessing import BLACK
from marsight.settings import Settings
from marsight.vocabulary import BIG_ROCK, NOT_TERRAIN, SAND, TERRAINS

_CLASSES = len(TERRAINS)
_NEAR, _GROUND = _CLASSES, _CLASSES + 1
_SLIGHT_DAMAGE = 0.1


class TerrainSettings(Settings):
    """How to read logits of shape (5 or 6, height, width).

    They are the four classes; whether the pixel is near ground, as AI4Mars would label it; and whether it is ground at
    any distance. A pixel must be both, but in a panorama only the last.
    """

    class_offsets: tuple[float, float, float, float] = (0, 0, 0, 0)
    panorama_offsets: tuple[float, float, float, float] | None = None
    """In place of `class_offsets` for a panorama, whose camera and range are not Navcam's."""
    terrain_cut: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """Below this probability a pixel is not terrain. It is low because AI4Mars leaves disputed ground unlabelled
    along with sky and rover, and disputed ground is often a hazard."""
    hazard_cut: Annotated[float, Field(gt=0, lt=1)] | None = None
    """The same for sand and big rock, where it is higher. What it takes from the mask still counts as likely."""
    caution: Annotated[float, Field(ge=0)] = 0
    """The weight of hazards that are likely but not in the mask. See `apply_rule_carefully`."""
    damage_caution: Annotated[float, Field(ge=0)] = 0
    """What a fully degraded frame adds to `caution`."""

    def caution_at(self, damage: float) -> float:
        return self.caution + self.damage_caution * max(0, damage - _SLIGHT_DAMAGE)


def classify(logits: Floats, settings: TerrainSettings) -> Bytes:
    # Running comparisons of whole planes are several times faster than argmax across them.
    offsets = _offsets(logits, settings)
    best = logits[0] + offsets[0]
    codes = np.zeros(best.shape, np.uint8)
    for code in range(1, _CLASSES):
        score = logits[code] + offsets[code]
        np.putmask(codes, score > best, code)
        np.maximum(best, score, out=best)
    if _terrain_plane(logits) == _NEAR:
        if settings.hazard_cut:
            np.putmask(codes, (codes >= SAND) & (logits[_NEAR] < _logit(settings.hazard_cut)), NOT_TERRAIN)
        np.putmask(codes, ~(logits[_NEAR] >= _logit(settings.terrain_cut)), NOT_TERRAIN)
    if len(logits) > _GROUND:
        np.putmask(codes, ~(logits[_GROUND] >= 0), NOT_TERRAIN)
    return codes


def _terrain_plane(logits: Floats) -> int:
    planes, height, width = logits.shape
    return _GROUND if planes > _GROUND and height != width else _NEAR


def _offsets(logits: Floats, settings: TerrainSettings) -> tuple[float, ...]:
    return (_terrain_plane(logits) == _GROUND and settings.panorama_offsets) or settings.class_offsets


def _logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def expected_shares(logits: Floats, settings: TerrainSettings) -> Shares:
    """The shares with every pixel weighed by its probabilities, on a quarter of the rows and columns."""
    coarse = logits[:, 2::4, 2::4].reshape(len(logits), -1)
    scores = coarse[:_CLASSES] + np.array(_offsets(logits, settings), np.float32)[:, None]
    odds = np.exp(scores - scores.max(axis=0))
    terrain = 0.5 + 0.5 * np.tanh(coarse[_terrain_plane(logits)] / 2)
    amounts = (odds * (terrain / odds.sum(axis=0))).sum(axis=1)
    total = max(float(amounts.sum()), 1e-6)
    return Shares(total / terrain.size, float(amounts[SAND]) / total, float(amounts[BIG_ROCK]) / total)


def black_border(grey: Bytes) -> Flags | None:
    """Black that reaches an edge in a straight line: a panorama's fill or a camera's dark columns, but no shadow
    inside the picture."""
    black = grey <= BLACK
    if not (black[0].any() or black[-1].any() or black[:, 0].any() or black[:, -1].any()):
        return None
    border = np.zeros_like(black)
    for view, marks in ((black, border), (black.T, border.T)):
        marks |= np.logical_and.accumulate(view)
        marks |= np.logical_and.accumulate(view[::-1])[::-1]
    return border


def resize_codes(codes: Bytes, shape: tuple[int, int]) -> Bytes:
    """Nearest-neighbour resizing, pixel centre to pixel centre."""
    rows, columns = map(_nearest, shape, codes.shape)
    return np.asarray(codes.take(columns, axis=1).take(rows, axis=0))


def shares_at(codes: Bytes, shape: tuple[int, int]) -> Shares:
    """Exactly those of the resized mask, without making it."""
    if shape[0] % len(codes) == 0 == shape[1] % codes.shape[1]:
        return Shares.of(codes)
    return Shares.of(codes, (repeats(shape[0], len(codes)), repeats(shape[1], codes.shape[1])))


def repeats(new: int, old: int) -> Counts:
    """How often resizing repeats each of `old` rows or columns."""
    return np.bincount(_nearest(new, old), minlength=old)


def _nearest(new: int, old: int) -> Counts:
    return (2 * np.arange(new) + 1) * old // (2 * new)
