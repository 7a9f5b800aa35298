"""A SQLite copy of the rows, for looking frames up. It is a cache: it follows the Parquet files, part by part."""

import hashlib
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from marsight.archive.filters import CONDITIONS, VERDICT, Filters, values_of
from marsight.archive.rows import RESULT_COLUMNS, embeddings_of
from marsight.archive.store import PART_ROWS, Store
from marsight.arrays import Bytes, Counts, Floats
from marsight.errors import ArchiveError
from marsight.progress import Track, silent

Order = Literal["sol", "newest", "least sure"]
CODE_BYTES = 64
_COLUMNS = (*RESULT_COLUMNS, "exposure", "bytes", "indexed", "id", "path_bytes")
_TABLES = f"""
    create table if not exists parts (number integer primary key, stamp text, places blob, codes blob);
    create table if not exists kinds (number integer, kind text, name text, frames integer);
    create table if not exists frames (place integer primary key, {", ".join(_COLUMNS)}, doubt);
    create table if not exists directions (place integer primary key, direction blob);
    create index if not exists by_id on frames (id);
    create index if not exists by_sol on frames (sol, exposure, bytes desc);
    create index if not exists by_doubt on frames (doubt desc);
    create index if not exists by_scene on frames (scene, doubt desc);
"""
_ORDERS = {
    "sol": "sol nulls last, exposure, bytes desc",
    "newest": "sol desc, exposure desc, bytes desc",
    "least sure": "doubt desc",
}


class Catalog:
    """A frame's `place` is its part's number times PART_ROWS, plus its row there. One thread may use it at a time."""

    def __init__(self, store: Store) -> None:
        self._store, self._centre = store, np.array(store.manifest.centre, np.float32)
        self._file, self._spare = store.own / "catalog-1.sqlite", ""
        if not os.access(store.own, os.W_OK):
            self._spare = tempfile.mkdtemp()
            if not self._file.exists() or self._stale(sqlite3.connect(self._file)):
                self._file = Path(self._spare, self._file.name)
        self._database = sqlite3.connect(self._file, timeout=600, check_same_thread=False)
        self._database.row_factory = sqlite3.Row
        with self._faults_named():
            self._database.executescript(_TABLES)
        self._seen: object = None

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            damaged = not isinstance(error, sqlite3.OperationalError)
            raise ArchiveError(f"{self._file}: {error}{'; remove it, and it is rebuilt' if damaged else ''}") from error

    def close(self) -> None:
        self._database.close()
        if self._spare:
            shutil.rmtree(self._spare)

    def _stale(self, database: sqlite3.Connection) -> dict[int, str | None]:
        """The parts whose copy is out of date, with their stamps; None for one that has gone."""
        states = {number: path.stat() for number, path in self._store.parts().items()}
        stamps = {number: f"{state.st_size} {state.st_mtime_ns}" for number, state in states.items()}
        copied = dict(database.execute("select number, stamp from parts").fetchall())
        return {
            number: stamps.get(number)
            for number in sorted({*stamps, *copied})
            if stamps.get(number) != copied.get(number)
        }

    def refresh(self, track: Track = silent) -> None:
        folder_changed = self._store.folder.stat().st_mtime_ns
        with self._faults_named():
            stale = self._stale(self._database) if folder_changed != self._seen else {}
        for number, stamp in track(stale.items(), "Cataloguing"):
            with self._faults_named(), self._database:
                self._copy(number, stamp)
        if folder_changed != self._seen:
            vars(self).pop("codes", None)
            vars(self).pop("kinds", None)
        # A file system's clock may tick too slowly to tell a change that comes right now.
        self._seen = folder_changed if time.time_ns() - folder_changed > 2e9 else None

    def _copy(self, number: int, stamp: str | None) -> None:
        run, first = self._database, number * PART_ROWS
        for table in ("frames", "directions"):
            run.execute(f"delete from {table} where place between ? and ?", (first, first + PART_ROWS - 1))
        for table in ("parts", "kinds"):
            run.execute(f"delete from {table} where number = ?", (number,))
        if stamp is None:
            return
        rows = self._store.read(number)
        columns = [rows[name].cast(pa.int64()) if name == "indexed" else rows[name] for name in _COLUMNS]
        doubts = [None if value is None else 1 - value for value in rows["confidence"].to_pylist()]
        cells = zip(range(first, first + len(rows)), *(column.to_pylist() for column in columns), doubts, strict=True)
        run.executemany(f"insert into frames values (?, ?{', ?' * len(_COLUMNS)})", cells)
        places = first + np.flatnonzero(rows["embedding"].is_valid().to_numpy(zero_copy_only=False))
        directions = self.directions_of(embeddings_of(rows).reshape(-1, len(self._centre)))
        run.executemany(
            "insert into directions values (?, ?)", zip(places.tolist(), directions.astype("<f2"), strict=True)
        )
        codes = self.codes_of(directions).tobytes()
        run.execute("insert into parts values (?, ?, ?, ?)", (number, stamp, places.astype("<i8").tobytes(), codes))
        for kind, name in (("scene", "scene"), ("camera", "camera"), ("verdict", VERDICT)):
            run.execute(
                f"insert into kinds select ?, ?, {name}, count(*) from frames where place between ? and ? group by 3",
                (number, kind, first, first + PART_ROWS - 1),
            )

    def directions_of(self, embeddings: Floats) -> Floats:
        """Unit vectors from the archive's centre. The product of two is the similarity of their frames."""
        offsets = np.asarray(embeddings - self._centre, np.float32)
        return np.asarray(offsets / np.maximum(np.linalg.norm(offsets, axis=-1, keepdims=True), 1e-12))

    def codes_of(self, directions: Floats) -> Bytes:
        """The side of each of 512 fixed planes that a direction lies on. Differing bits measure an angle."""
        return np.packbits(directions @ self._planes > 0, axis=-1)

    @cached_property
    def _planes(self) -> Floats:
        # From a hash, since numpy does not promise the same random numbers in every release.
        bits = np.frombuffer(hashlib.shake_128(b"marsight").digest(len(self._centre) * CODE_BYTES), np.uint8)
        return np.unpackbits(bits).reshape(len(self._centre), -1).astype(np.float32) - 0.5

    @cached_property
    def codes(self) -> tuple[Counts, Bytes]:
        """Every frame that has an embedding: their places in order, and their codes."""
        places, codes = bytearray(), bytearray()
        for part in self._database.execute("select places, codes from parts order by number"):
            places += part["places"]
            codes += part["codes"]
        return np.frombuffer(places, "<i8"), np.frombuffer(codes, np.uint8).reshape(-1, CODE_BYTES)

    @cached_property
    def kinds(self) -> dict[str, dict[str, int]]:
        """How many frames have each scene, camera and verdict."""
        counts: dict[str, dict[str, int]] = {"scene": {}, "camera": {}, "verdict": {}}
        query = "select kind, name, sum(frames) from kinds where name is not null group by 1, 2 order by 2"
        for kind, name, frames in self._database.execute(query):
            counts[kind][name] = frames
        return counts

    def select(
        self, columns: str, filters: Filters, order: Order | None = None, among: Sequence[int] | None = None
    ) -> Generator[sqlite3.Row, None, None]:
        """`columns` is ours. What users type reaches the query only as values."""
        values = values_of(filters, list(self.kinds["camera"]) if filters.camera is not None else ())
        conditions = [CONDITIONS[name] for name in values]
        if order == "least sure" and self._spans_many(filters):  # a plus keeps SQLite from sorting all of the range
            conditions = [f"+{condition}" if condition.startswith("sol") else condition for condition in conditions]
        source = "frames"
        if among is not None:
            source, values = (
                "(select value from json_each(:among)) cross join frames on place = value",
                values | {"among": str(list(among))},
            )
        if "direction" in columns:
            source += " cross join directions using (place)"
        query = f"select {columns} from {source} where {' and '.join(conditions) or 1}"
        query += f" order by {_ORDERS[order]}" if order else ""
        with self._faults_named(), closing(self._database.execute(query, values)) as rows:
            yield from rows

    def _spans_many(self, filters: Filters) -> bool:
        query = "select 1 from frames where sol between coalesce(?, 0) and coalesce(?, 1e18) limit 1 offset 2000"
        return bool(self._database.execute(query, (filters.first_sol, filters.last_sol)).fetchall())

    def by_id(self, frame: int) -> sqlite3.Row | None:
        found: sqlite3.Row | None = self._database.execute("select * from frames where id = ?", (frame,)).fetchone()
        return found

    def in_time_order(self, last_sol: int | None) -> Iterator[sqlite3.Row]:
        """Frames with a sol by sol, and then the others by the run that indexed them."""
        query = "select place, exposure, {} as time, direction from frames cross join directions using (place) where "
        yield from self._database.execute(
            query.format("sol") + "sol <= ? order by sol, exposure, bytes desc",
            (2**62 if last_sol is None else last_sol,),
        )
        if last_sol is None:
            yield from self._database.execute(
                query.format("indexed") + "sol is null order by indexed, exposure, bytes desc"
            )
