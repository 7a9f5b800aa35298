"""What a set holds: counts by class, split, camera and sol."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from marsight.datasets.sample import Sample

Tally = dict[str, dict[str, int]]
"""A split, camera or sol -> class -> count."""
UNKNOWN = "unknown"


@dataclass(frozen=True)
class Stats:
    frames: int
    classes: dict[str, int]
    splits: Tally
    cameras: Tally
    sols: Tally

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> Self:
        def tally(key: Callable[[Sample], str | int | None]) -> Tally:
            counts: dict[str | int | None, Counter[str]] = defaultdict(Counter)
            for sample in samples:
                counts[key(sample)][sample.label or "unlabelled"] += 1
            order = sorted(counts, key=lambda value: (value is None, value))
            return {UNKNOWN if value is None else str(value): dict(sorted(counts[value].items())) for value in order}

        classes = tally(lambda _: None).get(UNKNOWN, {})
        return cls(len(samples), classes, tally(lambda s: s.split), tally(lambda s: s.camera), tally(lambda s: s.sol))

    def sol_ranges(self, most: int = 30) -> Tally:
        """`sols` in ranges of 1, 10, 100 or more, the narrowest that give at most `most` rows."""
        width = 1
        while len({int(sol) // width for sol in self.sols if sol != UNKNOWN}) > most:
            width *= 10
        ranges: dict[str, Counter[str]] = defaultdict(Counter)
        for sol, counts in self.sols.items():
            first = 0 if sol == UNKNOWN else int(sol) // width * width
            ranges[sol if sol == UNKNOWN or width == 1 else f"{first}-{first + width - 1}"].update(counts)
        return {sols: {name: counts[name] for name in self.classes} for sols, counts in ranges.items()}
