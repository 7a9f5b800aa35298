"""Few-shot episodes: some classes, a few examples of each to learn from, and queries from other sols."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from marsight.arrays import Counts
from marsight.datasets.sample import Sample
from marsight.errors import DataError

WAYS, QUERIES = 5, 15
_TRIES = 200


class Episodes(NamedTuple):
    """Positions in the lists of classes and samples. Along the second axis, all three go by class."""

    classes: Counts
    """(episodes, ways)"""
    support: Counts
    """(episodes, ways, shots)"""
    queries: Counts
    """(episodes, ways, queries). A frame is repeated only where its class has too few others."""


class EpisodeSampler:
    def __init__(self, samples: Sequence[Sample], classes: Sequence[str], shots: int, queries: int = QUERIES) -> None:
        if len(classes) < 2:
            raise DataError(f"episodes need two classes or more, and there is only {', '.join(classes) or 'none'}")
        for name in classes:
            if shortage := shortage_of(samples, name, shots):
                raise DataError(f"{shortage}\nAdd images of that class, or ask for fewer shots.")
        self._shots, self._queries, self._ways = shots, queries, min(WAYS, len(classes))
        self._members = [np.flatnonzero([sample.label == name for sample in samples]) for name in classes]
        self._sols = np.unique([_sol(sample) for sample in samples], return_inverse=True)[1]

    def draw(self, count: int, generator: np.random.Generator) -> Episodes:
        return Episodes(*map(np.array, zip(*(self._one(generator) for _ in range(count)), strict=True)))

    def _one(self, generator: np.random.Generator) -> tuple[Counts, list[Counts], list[Counts]]:
        for _ in range(_TRIES):
            classes = np.sort(generator.choice(len(self._members), self._ways, replace=False))
            members = [generator.permutation(self._members[index]) for index in classes]
            closed = np.zeros(self._sols.max() + 1, bool)
            closed[self._sols[[frames[0] for frames in members]]] = True  # leaves each class a sol for its queries
            support = [frames[~closed[self._sols[frames]]][: self._shots] for frames in members]
            if min(map(len, support)) == self._shots:
                closed[:] = False
                closed[self._sols[support]] = True
                queries = [np.resize(frames[~closed[self._sols[frames]]], self._queries) for frames in members]
                return classes, support, queries
        raise DataError(f"the frames are from too few sols for {self._shots}-shot episodes; ask for fewer shots")


def shortage_of(samples: Sequence[Sample], name: str, shots: int) -> str | None:
    """Why a class cannot fill an episode, or None if it can."""
    sols = Counter(_sol(sample) for sample in samples if sample.label == name)
    if sols.total() <= shots:
        return f'class "{name}" has {sols.total()} images, but {shots}-shot episodes need {shots + 1} or more.'
    if sols.total() - min(sols.values()) < shots:
        return f'class "{name}" has images from {len(sols)} sols, too few to keep {shots} apart from their queries.'
    return None


def _sol(sample: Sample) -> str:
    """A frame of unknown sol is only kept apart from its own exposure."""
    return sample.exposure if sample.sol is None else f"{sample.identity.mission} {sample.sol}"


def one_file_an_exposure(samples: Sequence[Sample]) -> list[Sample]:
    """Of a thumbnail and its full frame, the larger file."""
    return list({sample.exposure: sample for sample in sorted(samples, key=lambda s: s.path.stat().st_size)}.values())
