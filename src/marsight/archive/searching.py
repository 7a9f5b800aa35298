"""An open archive, and the questions that it answers."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from sqlite3 import Row
from typing import Any, Self, TypeVar

import numpy as np

from marsight.archive.catalog import Catalog, Order
from marsight.archive.filters import Filters, spelled
from marsight.archive.nearest import directions_in, nearest
from marsight.archive.novelty import most_varied, novelties
from marsight.archive.rows import RESULT_COLUMNS, file_of
from marsight.archive.store import Store
from marsight.arrays import Floats
from marsight.errors import ArchiveError
from marsight.products import Source
from marsight.progress import Track, silent
from marsight.runtime.model import Model
from marsight.runtime.result import Result

Item = TypeVar("Item")
HIT_FIELDS = ("bytes", "similarity", "novelty")
_CHUNK = 1024
_MOST_CANDIDATES = 20_000
_USE_OF_INVALID = 0.5


@dataclass(frozen=True)
class Hit:
    result: Result
    """Without its mask."""
    id: int
    exposure: str
    bytes: int
    similarity: float | None = None
    novelty: float | None = None

    @classmethod
    def of(cls, row: Row, **measures: float | None) -> Self:
        cells: dict[str, Any] = {name: row[name] for name in RESULT_COLUMNS} | {"path": file_of(row)}
        if row["scores"]:
            cells |= {"scores": json.loads(row["scores"]), "sure": bool(row["sure"])}
        return cls(Result(**cells), row["id"], row["exposure"], row["bytes"], **measures)

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {name: getattr(self, name) for name in HIT_FIELDS}


class Archive:
    """Made by `open_archive`. It follows later changes to its folder. Each answer has one file of an exposure."""

    def __init__(self, store: Store, track: Track = silent) -> None:
        self.store, self.catalog = store, Catalog(store)
        self._load = lru_cache(1)(lambda which: Model(store.model(which)))
        model = store.manifest.model
        if any(store.scored_by(path) != model for path in list(store.parts().values())[-1:]):
            with store.locked(wait=True, track=track):  # which finishes a rescoring that was cut short
                pass
        self.catalog.refresh(track)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.catalog.close()

    @property
    def model(self) -> Model:
        return self._load(self.store.manifest.model)

    def find(
        self, limit: int | None = None, order: Order = "sol", keep: Callable[[str], bool] | None = None, **filters: Any
    ) -> list[Hit]:
        """The frames that pass the filters, which are the fields of `Filters`, and whose exposure `keep` accepts."""
        with closing(self.catalog.select("*", self._checked(filters), order)) as rows:
            kept = (row for row in rows if keep is None or keep(row["exposure"]))
            return [Hit.of(row) for row in islice(_one_an_exposure(kept), limit)]

    def stream(self, order: Order = "sol", **filters: Any) -> Iterator[Hit]:
        """Like `find`, for more frames than fit in memory. A slow reader does not hold up `index`."""
        checked = self._checked(filters)
        places = [row["place"] for row in _one_an_exposure(self.catalog.select("place, exposure", checked, order))]
        for start in range(0, len(places), _CHUNK):
            yield from map(Hit.of, list(self.catalog.select("*", checked, among=places[start : start + _CHUNK])))

    def like(self, example: Source, limit: int = 20, **filters: Any) -> list[Hit]:
        """The frames most like an image, which need not be in the archive."""
        answers = list(islice(self.model.embed(example), 2))
        if len(answers) != 1:
            raise ArchiveError("the example must be one image, not a folder")
        path, embedding = answers[0]
        if isinstance(embedding, str):
            raise ArchiveError(f"{path or 'the example'}: {embedding}")
        return self.near(embedding, limit, **filters)

    def near(self, embedding: Floats, limit: int = 20, **filters: Any) -> list[Hit]:
        return self._hits(nearest(self.catalog, embedding, self._checked(filters), limit), "similarity", limit)

    def novel(self, limit: int = 20, **filters: Any) -> list[Hit]:
        """The frames least like any of an earlier sol. Those without a sol are set against earlier runs of `index`."""
        checked = self._checked(filters)
        places = np.sort(np.fromiter((row[0] for row in self.catalog.select("place", checked)), np.int64))
        if not len(places):
            return []
        values = novelties(self.catalog, self._width, places, checked.last_sol, sent=True)
        if np.isnan(values).all():
            raise ArchiveError("no frame came before these, by sol or by run of index, so none can be called novel")
        ranked = np.argsort(-values, kind="stable")[: np.isfinite(values).sum()]
        return self._hits(((int(places[at]), float(values[at])) for at in ranked), "novelty", limit)

    def downlink(self, budget: int, **filters: Any) -> list[Hit]:
        """The most useful and varied of the frames that pass, within `budget` bytes, first things first.

        Earlier frames that do not pass the filters count as already down.
        """
        checked = self._checked(filters)
        everything = self.catalog.select("place, exposure, error", checked, "sol")
        passing = [(row["place"], row["exposure"]) for row in everything if not row["error"]]
        if not passing:
            return []
        asked = np.sort([place for place, _ in passing])
        places = np.array([place for place, _ in _one_an_exposure(passing, lambda pair: pair[1])])
        values = novelties(self.catalog, self._width, asked, checked.last_sol, sent=False)[
            np.searchsorted(asked, places)
        ]
        shuffled = np.random.default_rng(0).permutation(len(places))  # for a fair draw where novelty cannot choose
        pool = shuffled[np.argsort(-values[shuffled], kind="stable")[:_MOST_CANDIDATES]]
        rows = list(self.catalog.select("place, bytes, scene, direction", Filters(), among=places[pool].tolist()))
        use = np.array([_USE_OF_INVALID if row["scene"] == "invalid" else 1 for row in rows])
        sizes = np.array([row["bytes"] for row in rows])
        chosen = most_varied(directions_in(rows, self._width), values[pool], use, sizes, budget)
        return self._hits(((rows[at]["place"], distance) for at, distance in chosen), "novelty", None)

    @property
    def _width(self) -> int:
        return len(self.store.manifest.centre)

    def _checked(self, given: dict[str, Any]) -> Filters:
        self.catalog.refresh()
        filters = Filters(**given)
        if filters.scene is None:
            return filters
        return replace(filters, scene=spelled(filters.scene, self.model.classes, "scene"))

    def _hits(self, ranked: Iterable[tuple[int, float]], measure: str, limit: int | None) -> list[Hit]:
        rows = ((row, value) for place, value in ranked for row in self.catalog.select("*", Filters(), among=[place]))
        best = islice(_one_an_exposure(rows, lambda pair: pair[0]["exposure"]), limit)
        return [Hit.of(row, **{measure: value}) for row, value in best]


def _one_an_exposure(items: Iterable[Item], key: Callable[[Any], str] = lambda row: row["exposure"]) -> Iterator[Item]:
    seen = set()
    for item in items:
        if (exposure := key(item)) not in seen:
            seen.add(exposure)
            yield item


def open_archive(folder: str | os.PathLike[str], track: Track = silent) -> Archive:
    """Open what `marsight.index` made. Use it in a `with` block to close it."""
    return Archive(Store(folder), track)
