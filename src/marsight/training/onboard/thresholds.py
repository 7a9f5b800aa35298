"""Choose how the terrain logits are read, on validation frames."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from marsight.arrays import Bytes
from marsight.datasets.masks import AI4MARS, read_mask
from marsight.datasets.outlines import outline_mask
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.evaluation.metrics import Confusion
from marsight.evaluation.robustness import CONDITIONS
from marsight.evaluation.scores import AreaScores, mask_confusion, true_area
from marsight.products import Source
from marsight.progress import Track
from marsight.runtime.area import Limits, Shares, apply_rule_carefully
from marsight.runtime.model import Analysis, Model
from marsight.runtime.outputs import Outputs
from marsight.runtime.quality import if_damaged
from marsight.runtime.terrain import TerrainSettings, classify, expected_shares, resize_codes
from marsight.vocabulary import TERRAINS, Area

# The grid is coarse on purpose: a few hundred frames cannot tell finer steps apart.
_SAND_OFFSETS = (-0.5, 0, 0.5)
_BIG_ROCK_OFFSETS = (-0.5, 0, 0.5, 1)
_CUTS = (0.05, 0.15, 0.25)
_HAZARD_CUTS = (None, 0.3, 0.4, 0.5)
_CAUTIONS = (0, 0.75, 1, 1.5, 2, 3, 4, 6)
_DAMAGE_CAUTIONS = (2, 8, 32, 64, 128)
_PANORAMA_OFFSETS = (-1.0, 0.0, 1.0, 2.0)


@dataclass(frozen=True)
class _Reading:
    """One frame under one choice of offsets and cuts."""

    truth: Area
    seen: Shares
    likely: Shares
    damage: float


def choose_terrain_settings(
    model: Model, val: Sequence[Sample], limits: Limits, max_missed: float, track: Track
) -> TerrainSettings:
    """The best mIoU plus twice the area accuracy, with at most `max_missed` of dangerous frames called safe.

    Then the least caution on degraded frames that comes nearest to the same.
    """
    masks = [read_mask(sample.mask, AI4MARS) for sample in val if sample.mask]
    areas = [true_area(mask, limits) for mask in masks]
    clean = list(_outputs(model, [sample.path for sample in val]))
    grid = list(product(_SAND_OFFSETS, _BIG_ROCK_OFFSETS, _CUTS, _HAZARD_CUTS))
    ranked = []
    for sand, big_rock, cut, hazard_cut in track(grid, "Choosing thresholds"):
        settings = TerrainSettings(class_offsets=(0, 0, sand, big_rock), terrain_cut=cut, hazard_cut=hazard_cut)
        readings, pixels = _read(clean, masks, areas, settings)
        for caution in _CAUTIONS:
            choice = settings.model_copy(update={"caution": float(caution)})
            scores = _scores(readings, choice, limits)
            excess = _excess(scores, max_missed)
            ranked.append(
                ((-excess, (pixels.class_mean(pixels.iou) or 0) + 2 * (scores.accuracy or 0), caution), choice)
            )
    best = max(ranked, key=lambda entry: entry[0])[1]

    degraded = [_read(_outputs(model, c.frames(val)), masks, areas, best)[0] for c in track(CONDITIONS, "Degrading")]
    return min(
        (best.model_copy(update={"damage_caution": float(caution)}) for caution in _DAMAGE_CAUTIONS),
        key=lambda choice: sum(_excess(_scores(readings, choice, limits), max_missed) for readings in degraded),
    )


def choose_panorama_offsets(model: Model, outlined: Sequence[Sample]) -> tuple[float, ...]:
    """The best mIoU on outlined Mastcam frames, which are what panoramas are made of."""
    logits = np.array([outputs.terrain for outputs in _outputs(model, [sample.path for sample in outlined])])
    truth = np.array([outline_mask(sample, logits.shape[-1]) for sample in outlined])
    ground = truth < len(TERRAINS)
    scores = np.moveaxis(logits, 1, -1)[ground][:, : len(TERRAINS)]

    def miou(offsets: tuple[float, ...]) -> float:
        pixels = Confusion.of(truth[ground], (scores + offsets).argmax(axis=1), len(TERRAINS))
        return pixels.class_mean(pixels.iou) or 0

    return max(product([0.0], [0.0], _PANORAMA_OFFSETS, _PANORAMA_OFFSETS), key=miou)


def _excess(scores: AreaScores, max_missed: float) -> float:
    return max(0, (scores.dangerous_called_safe or 0) - max_missed)


def _outputs(model: Model, sources: Iterable[Source]) -> Iterable[Outputs]:
    def checked(analysis: Analysis) -> Outputs:
        if analysis.outputs is None:
            raise DataError(f"{analysis.result.path}: {analysis.result.error}")
        return analysis.outputs

    return model.map(checked, sources)


def _read(
    frames: Iterable[Outputs], masks: Sequence[Bytes], areas: Sequence[Area | None], settings: TerrainSettings
) -> tuple[list[_Reading], Confusion]:
    readings, pixels = [], Confusion.of([], [], len(AI4MARS.classes), 1)
    for outputs, mask, area in zip(frames, masks, areas, strict=True):
        assert outputs.terrain is not None
        codes = classify(outputs.terrain, settings)
        pixels += mask_confusion(resize_codes(mask, (len(codes), codes.shape[1])), codes, AI4MARS)
        if area:
            likely = expected_shares(outputs.terrain, settings)
            readings.append(_Reading(area, Shares.of(codes), likely, outputs.strength_of_damage))
    return readings, pixels


def _scores(readings: Sequence[_Reading], settings: TerrainSettings, limits: Limits) -> AreaScores:
    def answer(reading: _Reading) -> Area:
        area = apply_rule_carefully(reading.seen, reading.likely, limits, settings.caution_at(reading.damage)).area
        return "report" if area == "safe" and if_damaged(reading.damage) else area

    return AreaScores.of([(reading.truth, answer(reading)) for reading in readings])
