"""Choose how the terrain logits are read, on validation frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from marsight.arrays import Bytes, Floats
from marsight.datasets.masks import AI4MARS, read_mask
from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.evaluation.metrics import Confusion
from marsight.evaluation.scores import AreaScores, mask_confusion, true_area
from marsight.progress import Track
from marsight.runtime.area import Limits, Shares, apply_rule_carefully
from marsight.runtime.model import Model
from marsight.runtime.terrain import TerrainSettings, classify, expected_shares, resize_codes
from marsight.vocabulary import Area

# The grid is coarse on purpose: a few hundred frames cannot tell finer steps apart.
_SAND_OFFSETS = (-1, -0.5, 0, 0.5)
_BIG_ROCK_OFFSETS = (-1, -0.5, 0, 0.5, 1)
_CUTS = (0.1, 0.15, 0.2, 0.25, 0.3)
_CAUTIONS = (0, 1, 1.5, 2, 3, 4)


@dataclass(frozen=True)
class _Frame:
    logits: Floats
    truth: Bytes
    area: Area | None


def choose_terrain_settings(
    model: Model, val: Sequence[Sample], limits: Limits, max_missed: float, track: Track
) -> TerrainSettings:
    """The best mIoU plus twice the area accuracy, with at most `max_missed` of dangerous frames called safe."""
    frames = _frames(model, val, limits)
    ranked = []
    for sand, big_rock, cut in track(list(product(_SAND_OFFSETS, _BIG_ROCK_OFFSETS, _CUTS)), "Choosing thresholds"):
        settings = TerrainSettings(class_offsets=(0, 0, sand, big_rock), terrain_cut=cut)
        pixels, judged = Confusion.of([], [], len(AI4MARS.classes), 1), []
        for frame in frames:
            codes = classify(frame.logits, settings)
            pixels += mask_confusion(frame.truth, codes, AI4MARS)
            if frame.area:
                judged.append((frame.area, Shares.of(codes), expected_shares(frame.logits, settings)))
        for caution in _CAUTIONS:
            areas = AreaScores.of(
                [(area, apply_rule_carefully(seen, likely, limits, caution).area) for area, seen, likely in judged]
            )
            excess = max(0, (areas.dangerous_called_safe or 0) - max_missed)
            merit = (pixels.class_mean(pixels.iou) or 0) + 2 * (areas.accuracy or 0)
            ranked.append(((-excess, merit, caution), settings.model_copy(update={"caution": float(caution)})))
    return max(ranked, key=lambda entry: entry[0])[1]


def _frames(model: Model, val: Sequence[Sample], limits: Limits) -> list[_Frame]:
    frames = []
    for sample, analysis in zip(val, model.map(lambda analysis: analysis, [s.path for s in val]), strict=True):
        if analysis.outputs is None or analysis.outputs.terrain is None or sample.mask is None:
            raise DataError(f"{sample.path}: {analysis.result.error}")
        logits, truth = analysis.outputs.terrain, read_mask(sample.mask, AI4MARS)
        frames.append(_Frame(logits, resize_codes(truth, (logits.shape[1], logits.shape[2])), true_area(truth, limits)))
    return frames
