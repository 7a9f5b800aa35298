"""A model's pixel scores, in our four classes or the paper's three, with intervals over frames."""

from collections.abc import Callable

import numpy as np

from marsight.arrays import Counts
from marsight.evaluation.metrics import Confusion
from marsight.experiments.stages import Record
from marsight.vocabulary import TERRAINS

METRICS: dict[str, Callable[[Confusion], float | None]] = {
    "Pixel accuracy": lambda confusion: confusion.accuracy,
    "Class accuracy": lambda confusion: confusion.class_mean(confusion.recall),
    "mIoU": lambda confusion: confusion.class_mean(confusion.iou),
    "FWIoU": lambda confusion: confusion.frequency_weighted_iou,
}
PAPER = dict(zip(METRICS, (0.973, 0.931, 0.875, 0.934), strict=True))
"""Of its best base, DRN, in its three classes."""
THREE = ("background", "quicksand", "rock")
_DRAWS = 1000


def by_frame(model: Record, classes: int) -> Counts:
    """(frames, classes, classes + 1). The last column is for pixels that were called not terrain."""
    counts = np.array([[list(frame["pixels"][name].values()) for name in TERRAINS] for frame in model["frames"]])
    if classes == len(THREE):  # soil and bedrock are the background
        counts = np.add.reduceat(np.add.reduceat(counts, [0, 2, 3], axis=1), [0, 2, 3, 4], axis=2)
    return counts


def score(counts: Counts, metric: str) -> tuple[float, tuple[float, float]]:
    """The metric, and its 95% interval when the frames are drawn anew with replacement."""
    draws = np.random.default_rng(0).multinomial(len(counts), np.full(len(counts), 1 / len(counts)), _DRAWS)
    values = [METRICS[metric](Confusion(total)) or 0 for total in np.tensordot(draws, counts, 1)]
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    return METRICS[metric](Confusion(counts.sum(axis=0))) or 0, (low, high)
