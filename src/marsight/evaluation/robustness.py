"""A model's scores on frames that dust, optics, darkness, the sensor or the link have degraded."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from marsight.arrays import Bytes
from marsight.datasets.sample import Dataset, Sample
from marsight.evaluation.degradations import DEGRADATIONS
from marsight.evaluation.protocol import evaluate_set
from marsight.evaluation.scores import Evaluation
from marsight.progress import Track, silent
from marsight.runtime.model import Model
from marsight.runtime.preprocessing import Preprocessing, to_grey


class Condition(NamedTuple):
    fault: str
    strength: float

    def frames(self, samples: Sequence[Sample]) -> Iterator[Bytes]:
        """Each frame in grey at its own size, degraded the same way on every run."""
        generator = np.random.default_rng(0)
        for sample in samples:
            frame = sample.read(Preprocessing())
            yield DEGRADATIONS[self.fault](to_grey(frame, frame.shape), self.strength, generator)


CONDITIONS = tuple(Condition(*pair) for pair in product(DEGRADATIONS, (0.5, 1.0)))


def evaluate_degraded(
    dataset: Dataset, model: Model, split: str | None = None, track: Track = silent
) -> dict[Condition, Evaluation]:
    return {
        condition: evaluate_set(dataset, model, split, frames=condition.frames)
        for condition in track(CONDITIONS, f"Degrading {dataset.name}")
    }
