"""Keep each label with its picture, while files are moved, copied, renumbered and replaced."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import product, takewhile
from pathlib import Path
from sqlite3 import Row

import numpy as np

from marsight.archive.catalog import Catalog
from marsight.archive.filters import Filters
from marsight.archive.labels import Labels, Picture
from marsight.archive.rows import digest, file_of
from marsight.progress import Track

# Of similarity. One picture compressed again stays above the first, and two different ones seldom reach it.
_SAVED_AGAIN, _READ_AGAIN = 0.7, 0.95


@contextmanager
def labels_following(labels: Labels, catalog: Catalog, space: str, track: Track) -> Iterator[None]:
    """Around a change of the rows. What each label was given to is on disk first, so a later run can finish the job.

    `space` is equal for archives whose directions can be compared.
    """
    catalog.refresh(track)
    rows = {file: _row_at(catalog, file) for file in labels.current().keys() - labels.pictures()}
    labels.settle({}, {file: _picture(catalog, row, space) for file, row in rows.items() if row and not row["error"]})
    yield
    catalog.refresh(track)
    _follow(labels, catalog, space)


def _follow(labels: Labels, catalog: Catalog, space: str) -> None:
    pictures, moves, now = labels.pictures(), dict[str, str](), dict[str, Picture]()
    rows = {file: _row_at(catalog, file) for file in labels.current() if file in pictures}
    loose = {file: pictures[file] for file, row in rows.items() if not _holds(row, pictures[file])}
    taken = labels.current().keys() - loose
    candidates = _by_exposure_and_name(catalog, loose)
    # Exposures first, since a name and a likeness are weaker signs.
    for by_name, (file, old) in product((False, True), loose.items()):
        found = [] if file in moves else candidates[os.path.basename(file) if by_name else old.exposure]
        free = (row for row in found if file_of(row) not in taken)
        for row in sorted(free, key=lambda row: -_shared_ending(file, file_of(row))):
            there, new = file_of(row), _picture(catalog, row, space)
            if not by_name or _alike(old, new, in_place=there == file):
                moves[file], now[there] = there, new
                taken.add(there)
                break
    replaced = {file for file in loose if rows[file] and file not in moves}
    labels.settle(moves, now, replaced)


def _row_at(catalog: Catalog, file: str) -> Row | None:
    return catalog.by_id(digest(os.fsencode(file)))


def _holds(row: Row | None, picture: Picture) -> bool:
    """A file that cannot be read just now keeps its label."""
    return row is not None and (row["exposure"] == picture.exposure or bool(row["error"]))


def _picture(catalog: Catalog, row: Row, space: str) -> Picture:
    (found,) = catalog.select("direction", Filters(), among=[row["place"]])
    return Picture(row["exposure"], space, found["direction"])


def _alike(old: Picture, new: Picture, *, in_place: bool) -> bool:
    if old.space != new.space:  # the labels were copied from another model's archive
        return in_place
    one, other = (np.frombuffer(picture.direction, "<f2").astype(np.float32) for picture in (old, new))
    return bool(one @ other >= (_SAVED_AGAIN if in_place else _READ_AGAIN))


def _by_exposure_and_name(catalog: Catalog, loose: Mapping[str, Picture]) -> dict[str, list[Row]]:
    found = defaultdict(list)
    wanted = {key for file, picture in loose.items() for key in (os.path.basename(file), picture.exposure)}
    for row in catalog.select("place, path, path_bytes, exposure, error", Filters()) if wanted else ():
        for key in wanted & {row["exposure"], os.path.basename(file_of(row))} if not row["error"] else ():
            found[key].append(row)
    return found


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(reversed(Path(one).parts), reversed(Path(other).parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
