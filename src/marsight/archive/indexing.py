"""Bring an archive up to date with folders of images."""

import os
import time
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from marsight.archive.catalog import Catalog
from marsight.archive.following import labels_following
from marsight.archive.labels import Labels
from marsight.archive.listing import Work, checked_roots, compare
from marsight.archive.rows import digest, read_rows
from marsight.archive.store import PART_ROWS, Store, fingerprint
from marsight.errors import ArchiveError
from marsight.progress import Track, silent
from marsight.runtime.folder import ModelParts
from marsight.runtime.model import Model, as_model, load

PathLike = str | os.PathLike[str]
_Batch = tuple[Sequence[Mapping[str, Any]], pa.Table]
_BATCH = 128
_SAVE_SECONDS = 5


@dataclass(frozen=True)
class Changes:
    """Counts of files. `failed` are among the new and the changed ones."""

    new: int
    changed: int
    unchanged: int
    removed: int
    failed: int


def index(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    model: Model | PathLike | None = None,
    *,
    scheduler: str | None = None,
    rescore: bool = False,
    threads: int | None = None,
    track: Track = silent,
) -> Changes:
    """Make the archive `out`, or update it. `model` is by default the archive's own, and for a new one `onboard`.

    With `rescore`, another model on the same encoder takes over. A second run on one archive waits for the first.
    """
    store, roots = Store(out), checked_roots([paths] if isinstance(paths, str | os.PathLike) else list(paths))
    asked = None if model is None else as_model(model).parts
    with store.locked(wait=True, track=track):
        parts = _settle_model(store, asked, rescore, track)
        space = f"{fingerprint(parts, scenes=False)} {digest(repr(store.manifest.centre).encode()):x}"
        with closing(Catalog(store)) as catalog, labels_following(Labels(store), catalog, space, track):
            return _update_rows(store, roots, Model(parts, threads), scheduler, track)


def _update_rows(store: Store, roots: Sequence[str], model: Model, scheduler: str | None, track: Track) -> Changes:
    with compare(store, roots) as work:
        writer = _Writer(store)
        for number, ids in work.removed.items():
            writer.remove(number, ids)
        new = failed = 0
        try:
            with closing(_read(work, model, scheduler)) as batches:
                for files, rows in track(batches, f"Indexing, by {_BATCH} files", -(-work.to_read // _BATCH)):
                    writer.add(rows, [file["part"] for file in files])
                    new += sum(file["part"] is None for file in files)
                    failed += len(rows) - rows["error"].null_count
        finally:
            writer.save()
    return Changes(new, work.to_read - new, work.listed - work.to_read, sum(map(len, work.removed.values())), failed)


def _settle_model(store: Store, asked: ModelParts | None, rescore: bool, track: Track) -> ModelParts:
    if not store.exists:
        store.create(asked := asked or load().parts)
        return asked
    own = store.model(store.manifest.model)
    if asked and asked.graph != own.graph and _same_numbers(asked, own):
        asked = replace(asked, graph=own.graph)
    if asked is None or fingerprint(asked) == store.manifest.model:
        return own
    same_encoder = asked.scene is not None and fingerprint(asked, scenes=False) == fingerprint(own, scenes=False)
    if not (same_encoder and rescore):
        way_out = "add --rescore to give every row its scenes" if same_encoder else "index into a new archive"
        raise ArchiveError(
            f'{store.folder} holds the answers of "{own.name}", and "{asked.name}" is another model. '
            f"Leave out --model to go on with the archive's own, or {way_out}"
        )
    store.change_head(asked, as_base=True, track=track)
    return asked


def _same_numbers(first: ModelParts, second: ModelParts) -> bool:
    """A graph can be rewritten for speed and give every output to the last bit. It is then the same encoder."""
    probe = np.random.default_rng(0).integers(256, size=(256, 256), dtype=np.uint8)
    one, other = (vars(next(Model(parts).map(lambda found: found.outputs, probe))) for parts in (first, second))
    return all(np.array_equal(one[name], other[name]) for name in one)


def _read(work: Work, model: Model, scheduler: str | None) -> Generator[_Batch, None, None]:
    now = {"indexed": datetime.now(UTC)}
    batches = ([file | now for file in files] for files in work.files(_BATCH))
    if scheduler and work.to_read:
        from marsight.archive.cluster import read_on_cluster

        yield from read_on_cluster(scheduler, model.parts, batches)
    else:
        yield from ((files, read_rows(model, files)) for files in batches)


class _Writer:
    """A changed file's row is replaced within its part, and a new file's joins the last part.

    No row ever moves between parts, which is why a kill can neither lose nor double one.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._model = store, store.manifest.model
        self._last = max(store.parts(), default=0)
        self._number: int | None = None
        self._rows: pa.Table = None
        self._unsaved, self._saved_at = False, time.monotonic()

    def remove(self, number: int, ids: Sequence[int], instead: pa.Table | None = None) -> None:
        self._open(number)
        kept = self._rows.filter(pc.invert(pc.is_in(self._rows["id"], pa.array(ids, pa.int64()))))
        self._rows, self._unsaved = kept if instead is None else pa.concat_tables([kept, instead]), True

    def add(self, rows: pa.Table, numbers: Sequence[int | None]) -> None:
        for number in dict.fromkeys(numbers):
            chosen = rows.filter([each == number for each in numbers])
            if number is None:
                self._append(chosen)
            else:
                self.remove(number, chosen["id"].to_pylist(), chosen)
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def _append(self, rows: pa.Table) -> None:
        while len(rows):
            self._open(self._last)
            if room := PART_ROWS - len(self._rows):
                self._rows, self._unsaved, rows = pa.concat_tables([self._rows, rows[:room]]), True, rows[room:]
            else:
                self._last += 1

    def _open(self, number: int) -> None:
        if number != self._number:
            self.save()
            self._rows, self._number = self._store.read(number), number

    def save(self) -> None:
        if self._unsaved and self._number is not None:
            self._store.write(self._number, self._rows, self._model)
        self._unsaved, self._saved_at = False, time.monotonic()
