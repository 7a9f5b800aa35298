"""The time that a model folder takes for one frame."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from marsight.datasets.sample import Sample
from marsight.runtime.model import load

_WARM_UP, _TIMED = 3, 20


def latency(model: str | Path, samples: Sequence[Sample]) -> float:
    """The median milliseconds from file to result, through the runtime and one frame at a time."""
    loaded, times = load(model), []
    for index in range(_WARM_UP + _TIMED):
        start = time.perf_counter()
        list(loaded.analyze(samples[index % len(samples)].path))
        times.append(1000 * (time.perf_counter() - start))
    return round(median(times[_WARM_UP:]), 2)
