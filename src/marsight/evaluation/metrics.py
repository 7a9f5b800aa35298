"""Metrics of a confusion matrix. Rows are the truth and columns the answers, which may have extra ones at the end.

A metric that the data leaves undefined is None.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from marsight.arrays import Counts, Floats

_Z = 1.959964  # of a 95% interval


@dataclass(frozen=True)
class Confusion:
    counts: Counts

    @classmethod
    def of(cls, truth: ArrayLike, answers: ArrayLike, classes: int, extra_answers: int = 0) -> Self:
        width = classes + extra_answers
        cells = np.asarray(truth, np.int64).ravel() * width + np.asarray(answers, np.int64).ravel()
        return cls(np.bincount(cells, minlength=classes * width).reshape(classes, width))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.counts + other.counts)

    @property
    def support(self) -> Counts:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def _answered(self) -> Counts:
        return np.asarray(self.counts.sum(axis=0)[: len(self.counts)])

    @property
    def _right(self) -> Counts:
        return self.counts.diagonal()

    @property
    def accuracy(self) -> float | None:
        return ratio(self._right.sum(), self.support.sum())

    @property
    def recall(self) -> list[float | None]:
        return list(map(ratio, self._right, self.support))

    @property
    def precision(self) -> list[float | None]:
        return list(map(ratio, self._right, self._answered))

    @property
    def f1(self) -> list[float | None]:
        return list(map(ratio, 2 * self._right, self.support + self._answered))

    @property
    def iou(self) -> list[float | None]:
        return list(map(ratio, self._right, self.support + self._answered - self._right))

    def class_mean(self, values: list[float | None]) -> float | None:
        """The mean over the classes that the truth holds."""
        present = [value or 0 for value, count in zip(values, self.support, strict=True) if count]
        return ratio(sum(present), len(present))

    @property
    def frequency_weighted_iou(self) -> float | None:
        return ratio(np.dot([value or 0 for value in self.iou], self.support), self.support.sum())

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. Undefined where both sides gave one and the same class throughout."""
        total = int(self.support.sum())
        chance = int(self.support @ self._answered)
        return ratio(total * int(self._right.sum()) - chance, total * total - chance)


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def wilson_interval(hits: int, total: int) -> tuple[float, float] | None:
    """The 95% interval of a proportion. It takes frames as independent, which those of one site are not quite."""
    if not total:
        return None
    z = _Z
    centre, reach = hits + z * z / 2, z * math.sqrt(hits * (total - hits) / total + z * z / 4)
    return max(0, (centre - reach) / (total + z * z)), min(1, (centre + reach) / (total + z * z))


def mean_interval(values: ArrayLike, weights: ArrayLike | None = None) -> tuple[float, float]:
    """The 95% interval of a mean of independent values, by the normal approximation."""
    values = np.asarray(values, float)
    shares = np.ones(len(values)) if weights is None else np.asarray(weights, float)
    shares = shares / shares.sum()
    mean, count = float(shares @ values), np.count_nonzero(shares)
    if count < 2:
        return -math.inf, math.inf
    reach = _Z * math.sqrt(np.square(shares * (values - mean)).sum() * count / (count - 1))
    return mean - reach, mean + reach


def calibration_error(confidence: Floats, right: ArrayLike, bins: int = 10) -> float | None:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    place = np.minimum((confidence * bins).astype(int), bins - 1)
    gaps = np.bincount(place, confidence - np.asarray(right, float), bins)
    return ratio(np.abs(gaps).sum(), len(confidence))
