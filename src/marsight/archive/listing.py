"""Compare the files on disk with an archive's rows. DuckDB does the join, and spills it to disk past a fixed memory."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from marsight.archive.rows import as_text, digest, file_of
from marsight.archive.store import Store
from marsight.errors import ArchiveError
from marsight.products import find_products
from marsight.products.discovery import is_raster, product_files

_BATCH = 4096
# With the name of a new file of the same name and size, which it may have become.
_NOT_LISTED = """
    select known.*, name from known anti join listed using (id)
    left join (select distinct name, bytes from fresh where part is null) as arrivals
    on parse_filename(path) = name and known.bytes = arrivals.bytes
"""


@dataclass(frozen=True)
class Work:
    """What a run has to do. Files come in the order in which they were found."""

    database: duckdb.DuckDBPyConnection
    listed: int
    to_read: int
    removed: dict[int, list[int]]
    """The ids of rows whose file has gone, by part."""

    def files(self, size: int) -> Iterator[list[dict[str, Any]]]:
        """Each has its `file`, `id`, `bytes` and `stamp`, and the `part` of its old row if it has one."""
        query = "select file, id, bytes, stamp, part from fresh order by part nulls last, turn"
        return _rows(self.database, query, size)


def _rows(database: duckdb.DuckDBPyConnection, query: str, size: int) -> Iterator[list[dict[str, Any]]]:
    reader: Any = database.sql(query).to_arrow_reader(size)
    return (batch.to_pylist() for batch in reader)


@contextmanager
def _faults_named(spill: str) -> Iterator[None]:
    try:
        yield
    except duckdb.OperationalError as error:
        raise ArchiveError(f"the list of files did not fit in {spill} ({error}); make room, or set TMPDIR") from error


@contextmanager
def compare(store: Store, roots: Sequence[str]) -> Iterator[Work]:
    settings: dict[str, Any] = {"threads": 1, "memory_limit": "200MB", "autoinstall_known_extensions": False}
    with (
        tempfile.TemporaryDirectory() as spill,
        _faults_named(spill),
        duckdb.connect(config=settings | {"temp_directory": spill}) as database,
    ):
        database.execute("set enable_progress_bar = false")
        database.execute(
            "create table listed (file blob, name text, id bigint, bytes bigint, stamp bigint, turn bigint)"
        )
        database.execute(
            "create table known (id bigint, stamp bigint, bytes bigint, path text, path_bytes blob, part int)"
        )
        entries = enumerate(_entries(roots))
        while chunk := [entry | {"turn": turn} for turn, entry in islice(entries, _BATCH)]:
            database.from_arrow(pa.Table.from_pylist(chunk)).insert_into("listed")
        for number, path in store.parts().items():
            with store.opened(path) as part:
                known = part.read(["id", "stamp", "bytes", "path", "path_bytes"], use_threads=False)
            database.from_arrow(known).project(f"*, {number}").insert_into("known")
        database.execute("delete from listed where turn not in (select min(turn) from listed group by id)")
        database.execute(
            "create table fresh as select listed.*, part from listed left join known using (id) "
            "where known.stamp is distinct from listed.stamp"
        )
        removed: dict[int, list[int]] = {}
        folders = tuple(os.path.join(root, "") for root in roots if os.path.isdir(root))
        beside = {os.path.dirname(root) for root in roots if not os.path.isdir(root)}
        for row in chain.from_iterable(_rows(database, _NOT_LISTED, _BATCH)):
            if _has_gone(file_of(row), folders, beside, arrived=bool(row["name"])):
                removed.setdefault(row["part"], []).append(row["id"])
        listed, to_read = (len(database.table(name)) for name in ("listed", "fresh"))
        yield Work(database, listed, to_read, removed)


def checked_roots(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    """A folder that is missing or empty may be a disk that is not mounted, and must not pass for removed files."""
    for path in paths:
        if not os.path.lexists(path):
            raise ArchiveError(f"{os.fspath(path)} does not exist")
    filled = [Path(path) for path in paths if next(find_products(path), None)]
    if not filled:
        raise ArchiveError(f"there are no images or PDS products in {', '.join(map(str, paths)) or 'no path'}")
    return [str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name) for path in filled]


def _entries(roots: Sequence[str]) -> Iterator[dict[str, Any]]:
    for file in (file for root in roots for file in find_products(root)):
        try:
            states = [os.stat(part) for part in ([file] if is_raster(file) else product_files(Path(file)))]
        except OSError:
            states = []  # reading it gives a row with the cause
        stamp = digest(repr([(state.st_size, state.st_mtime_ns, state.st_ctime_ns) for state in states]).encode())
        raw, size = os.fsencode(file), sum(state.st_size for state in states)
        yield {"file": raw, "name": as_text(os.path.basename(file)), "id": digest(raw), "bytes": size, "stamp": stamp}


def _has_gone(file: str, folders: tuple[str, ...], beside: set[str], *, arrived: bool) -> bool:
    """Of a file that was not listed: only if this run looked where it was, or found its like elsewhere."""
    walked = file.startswith(folders)
    if not (walked or arrived or os.path.dirname(file) in beside):
        return False
    try:
        os.lstat(file)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    # It is there, but is no product any more: a folder that can now be read, or a label whose image has arrived.
    return walked and not is_raster(file) and (os.path.isdir(file) or len(product_files(Path(file))) > 1)
