"""How new each frame was when it came, and which frames say the most in a given number of bytes."""

from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from marsight.archive.catalog import Catalog
from marsight.archive.nearest import directions_in
from marsight.arrays import Counts, Floats

REMEMBERED = 8192
_CHUNK = 1024
_COST_POWER = 0.5


class _Memory:
    """The frames seen so far. Once it is full it keeps those that were most novel, so time grows only linearly."""

    def __init__(self, width: int) -> None:
        self.directions = np.zeros((REMEMBERED, width), np.float32)
        self.worth, self.size = np.full(REMEMBERED, -np.inf), 0

    def novelty(self, directions: Floats) -> Floats:
        if not self.size:
            return np.full(len(directions), np.nan)
        return np.asarray((1 - (directions @ self.directions[: self.size].T).max(axis=1)).clip(0, 2))

    def add(self, directions: Floats, worth: Floats) -> None:
        best = np.argsort(-worth, kind="stable")[:REMEMBERED]
        slots = np.argsort(self.worth, kind="stable")[: len(best)]
        better = worth[best] > self.worth[slots]
        self.directions[slots[better]], self.worth[slots[better]] = directions[best[better]], worth[best[better]]
        self.size = int(np.isfinite(self.worth).sum())


def novelties(catalog: Catalog, width: int, asked: Counts, last_sol: int | None, *, sent: bool) -> Floats:
    """For each of the sorted places `asked`: one minus its similarity to the nearest earlier frame, or NaN if none is.

    Unless they are `sent`, the asked frames do not count as seen before one another.
    """
    found, seen = np.full(len(asked), np.nan), _Memory(width)
    for _, rows in groupby(catalog.in_time_order(last_sol), lambda row: row["time"]):
        arrivals = []
        while chunk := list(islice(rows, _CHUNK)):
            places, directions = np.array([row["place"] for row in chunk]), directions_in(chunk, width)
            novelty = seen.novelty(directions)
            at = np.searchsorted(asked, places).clip(max=len(asked) - 1)
            is_asked = asked[at] == places
            found[at[is_asked]] = novelty[is_asked]
            counts = np.ones(len(chunk), bool) if sent else ~is_asked
            # A frame is worth remembering as far as it differs from the past, and from its own sol's earlier frames.
            worth = np.fmin(novelty, 1 - np.tril(directions @ directions.T, -1).max(axis=1))
            arrivals.append((directions[counts], worth[counts]))
            if len(arrivals) > 2 * REMEMBERED // _CHUNK:
                directions, worth = map(np.concatenate, zip(*arrivals, strict=True))
                best = np.argsort(-worth)[:REMEMBERED]
                arrivals = [(directions[best], worth[best])]
        seen.add(*map(np.concatenate, zip(*arrivals, strict=True)))
    return found


def most_varied(
    directions: Floats, novelty: Floats, use: Floats, sizes: Counts, budget: int
) -> Iterator[tuple[int, float]]:
    """Take, while any fits, the frame farthest from all that is seen or taken, weighed by its use and against its size.

    Yields its position, and that distance.
    """
    distance, free = np.nan_to_num(novelty, nan=1), sizes <= budget
    weight = use / np.maximum(sizes, 1) ** _COST_POWER
    while free.any():
        best = int(np.where(free, distance * weight, -1).argmax())
        yield best, float(distance[best])
        budget -= int(sizes[best])
        free &= sizes <= budget
        free[best] = False
        distance = np.minimum(distance, (1 - directions @ directions[best]).clip(0))
