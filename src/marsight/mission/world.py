"""A seeded map whose cells show real held-out frames."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from PIL import Image
from pydantic import Field, NonNegativeInt, PositiveInt

from marsight.datasets.masks import read_mask
from marsight.datasets.sample import Dataset
from marsight.errors import DataError
from marsight.evaluation.scores import true_area
from marsight.runtime.area import Limits
from marsight.settings import Settings
from marsight.vocabulary import Area

Cell = tuple[int, int]
"""Row and column."""
_PATCH = 2.5  # cells across a typical patch of hazards


class Course(Settings):
    """Distances are in cells."""

    size: Annotated[int, Field(ge=3, le=64)] = 20
    hazards: Annotated[float, Field(ge=0, le=1)] = 0.25
    """The share of the cells that are dangerous. Half as many, at their edges, are `report`."""
    flights: NonNegativeInt = 3
    flight_range: PositiveInt = 24
    """Out and back."""

    @property
    def start(self) -> Cell:
        return self.size // 2, 0

    @property
    def goal(self) -> Cell:
        return self.size // 2, self.size - 1


@dataclass(frozen=True)
class Frames:
    """The frames of one split, by their true area."""

    by_area: dict[Area, list[Path]]

    @classmethod
    def of(cls, dataset: Dataset, split: str | None, limits: Limits) -> Self:
        split = split or dataset.held_out_split
        by_area = defaultdict(list)
        for sample in dataset.part(split):
            if sample.mask and dataset.scheme and (area := true_area(read_mask(sample.mask, dataset.scheme), limits)):
                by_area[area].append(sample.path)
        for needed in ("safe", "dangerous"):
            if needed not in by_area:
                raise DataError(f"by their masks, no frame of {dataset.name} ({split}) is {needed}; a map needs some")
        return cls(dict(by_area))


@dataclass(frozen=True)
class World:
    """The start and the goal are known to be safe, and show no frame."""

    frames: dict[Cell, Path]
    truth: dict[Cell, Area]

    @classmethod
    def draw(cls, frames: Frames, course: Course, seed: int) -> Self:
        generator, size = np.random.default_rng(seed), course.size
        coarse = generator.standard_normal((round(size / _PATCH) + 1,) * 2, np.float32)
        heights = np.asarray(Image.fromarray(coarse).resize((size, size), Image.Resampling.BICUBIC))
        heights = heights + 0.4 * generator.standard_normal((size, size))
        for row, column in (course.start, course.goal):  # a mission does not land in a hazard, or aim for one
            heights[max(0, row - 1) : row + 2, max(0, column - 1) : column + 2] -= 1.5
        cells = [(row, column) for row, column in product(range(size), repeat=2)]
        cells = sorted(set(cells) - {course.start, course.goal}, key=lambda cell: -heights[cell])
        dangerous = round(course.hazards * len(cells))
        reported = dangerous // 2 if "report" in frames.by_area else 0
        truth: dict[Cell, Area] = {
            cell: "dangerous" if rank < dangerous else "report" if rank < dangerous + reported else "safe"
            for rank, cell in enumerate(cells)
        }
        shown = {
            cell: frames.by_area[area][generator.integers(len(frames.by_area[area]))] for cell, area in truth.items()
        }
        return cls(shown, truth)
