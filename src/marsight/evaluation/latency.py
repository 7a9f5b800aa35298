"""The time that a model takes for one frame."""

import time
from collections.abc import Sequence

import numpy as np

from marsight.datasets.sample import Sample
from marsight.runtime.model import Model

_WARM_UP, _TIMED = 3, 20


def latencies(models: Sequence[Model], samples: Sequence[Sample]) -> list[float]:
    """Median milliseconds from file to result. The models take turns, so that a busy machine slows them all."""

    def milliseconds(model: Model, sample: Sample) -> float:
        start = time.perf_counter()
        next(model.analyze(sample.path))
        return 1000 * (time.perf_counter() - start)

    turns = [samples[turn % len(samples)] for turn in range(_WARM_UP + _TIMED)]
    times = [[milliseconds(model, sample) for model in models] for sample in turns]
    return [round(float(value), 2) for value in np.median(times[_WARM_UP:], axis=0)]
