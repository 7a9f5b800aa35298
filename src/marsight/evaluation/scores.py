"""The figures of an evaluation, and how each is made from answers and truth."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self, get_args

import numpy as np

from marsight.arrays import Bytes
from marsight.datasets.masks import UNLABELLED, MaskScheme
from marsight.evaluation.metrics import Confusion, calibration_error, ratio, wilson_interval
from marsight.runtime.area import Limits, Shares, apply_rule
from marsight.runtime.scene import SURE
from marsight.vocabulary import NOT_TERRAIN, TERRAINS, Area

AREAS: tuple[Area, ...] = get_args(Area)
Table = dict[str, dict[str, int]]
"""A confusion matrix: truth -> answer -> count."""


def to_table(confusion: Confusion, truths: Sequence[str], answers: Sequence[str]) -> Table:
    rows = confusion.counts.tolist()
    return {truth: dict(zip(answers, row, strict=False)) for truth, row in zip(truths, rows, strict=True)}


@dataclass(frozen=True)
class SceneAnswer:
    truth: str
    scene: str | None
    """None if the file failed, which counts as wrong."""
    confidence: float
    camera: str | None


@dataclass(frozen=True)
class SceneScores:
    frames: int
    accuracy: float | None
    accuracy_interval: tuple[float, float] | None
    macro_f1: float | None
    calibration_error: float | None
    sure_share: float | None
    sure_accuracy: float | None
    classes: dict[str, dict[str, float | None]]
    cameras: dict[str, dict[str, float | None]]
    confusion: Table

    @classmethod
    def of(cls, answers: Sequence[SceneAnswer], classes: Sequence[str]) -> Self:
        position = {name: index for index, name in enumerate([*classes, None])}
        confusion = Confusion.of(
            [position[answer.truth] for answer in answers],
            [position[answer.scene] for answer in answers],
            len(classes),
            extra_answers=1,
        )
        right = np.array([answer.scene == answer.truth for answer in answers], bool)
        confidence = np.array([answer.confidence for answer in answers])
        sure = confidence >= SURE
        cameras = defaultdict(list)
        for answer, is_right in zip(answers, right, strict=True):
            cameras[answer.camera or "unknown"].append(is_right)
        per_class = zip(
            classes, confusion.support.tolist(), confusion.precision, confusion.recall, confusion.f1, strict=True
        )
        return cls(
            len(answers),
            confusion.accuracy,
            wilson_interval(int(right.sum()), len(answers)),
            confusion.class_mean(confusion.f1),
            calibration_error(confidence, right),
            ratio(sure.sum(), len(answers)),
            ratio(right[sure].sum(), sure.sum()),
            {name: dict(zip(("frames", "precision", "recall", "f1"), row, strict=True)) for name, *row in per_class},
            {
                name: {"frames": len(hits), "accuracy": ratio(sum(hits), len(hits))}
                for name, hits in sorted(cameras.items())
            },
            to_table(confusion, classes, classes),
        )


def mask_confusion(truth: Bytes, mask: Bytes, scheme: MaskScheme) -> Confusion:
    """Over the labelled pixels. The extra column counts those that the model called not terrain."""
    classes = len(scheme.classes)
    position = np.full(256, classes, np.uint8)
    position[list(scheme.predictions)] = list(scheme.predictions.values())
    labelled = truth != UNLABELLED
    return Confusion.of(truth[labelled], position[mask[labelled]], classes, extra_answers=1)


@dataclass(frozen=True)
class TerrainScores:
    frames: int
    pixel_accuracy: float | None
    class_accuracy: float | None
    miou: float | None
    fwiou: float | None
    classes: dict[str, dict[str, float | None]]
    confusion: Table

    @classmethod
    def of(cls, confusion: Confusion, frames: int, scheme: MaskScheme) -> Self:
        per_class = zip(scheme.classes, confusion.support.tolist(), confusion.iou, confusion.recall, strict=True)
        answers = scheme.classes if NOT_TERRAIN in scheme.predictions else (*scheme.classes, "not_terrain")
        return cls(
            frames,
            confusion.accuracy,
            confusion.class_mean(confusion.recall),
            confusion.class_mean(confusion.iou),
            confusion.frequency_weighted_iou,
            {name: dict(zip(("pixels", "iou", "recall"), row, strict=True)) for name, *row in per_class},
            to_table(confusion, scheme.classes, answers),
        )


def true_area(truth: Bytes, limits: Limits) -> Area | None:
    """The rule on a human mask's terrain pixels, or None where too few are labelled."""
    area = apply_rule(Shares.of(np.where(truth < len(TERRAINS), truth, NOT_TERRAIN)), limits).area
    return None if area == "unknown" else area


@dataclass(frozen=True)
class AreaScores:
    frames: int
    accuracy: float | None
    always_safe_accuracy: float | None
    dangerous_frames: int
    dangerous_called_safe: float | None
    dangerous_called_safe_interval: tuple[float, float] | None
    confusion: Table

    @classmethod
    def of(cls, pairs: Sequence[tuple[Area, Area]]) -> Self:
        """From (truth, answer) pairs."""
        truths = AREAS[:-1]
        confusion = Confusion.of(
            [AREAS.index(truth) for truth, _ in pairs], [AREAS.index(answer) for _, answer in pairs], len(truths), 1
        )
        table = to_table(confusion, truths, AREAS)
        dangerous, missed = sum(table["dangerous"].values()), table["dangerous"]["safe"]
        always_safe = ratio(sum(table["safe"].values()), len(pairs))
        return cls(
            len(pairs),
            confusion.accuracy,
            always_safe,
            dangerous,
            ratio(missed, dangerous),
            wilson_interval(missed, dangerous),
            table,
        )


@dataclass(frozen=True)
class Evaluation:
    """One model on one split. A part is None where the data has no labels for it or the model lacks it."""

    model: str
    split: str
    frames: int
    scene: SceneScores | None
    terrain: TerrainScores | None
    area: AreaScores | None
    failed: dict[str, str]
    """The error of each file that gave no answer. Such a file is scored as wrong."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
