"""The classes that a user has given to frames, and what is learned from them. They are kept apart from the rows."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from marsight.archive.rows import digest, embeddings_of
from marsight.archive.searching import Archive
from marsight.archive.store import PART_ROWS, Store
from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.datasets.splitting import split_samples
from marsight.errors import ArchiveError, DataError
from marsight.runtime.model import Model
from marsight.vocabulary import class_key

_LONGEST_NAME = 100


class Labels:
    """Every change is on disk when its method returns."""

    def __init__(self, store: Store) -> None:
        self._file = store.own / "labels.sqlite"

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
            database.execute("pragma synchronous = extra")
            database.execute("create table if not exists changes (turn integer primary key, file blob, class text)")
            yield database

    def current(self) -> dict[str, str]:
        """Each labelled file's class."""
        if not self._file.exists():
            return {}
        with self._database() as database:
            latest = dict(database.execute("select file, class from changes order by turn"))
        return {os.fsdecode(file): name for file, name in latest.items() if name is not None}

    def counts(self) -> list[tuple[str, int]]:
        return list(Counter(self.current().values()).items())

    def set(self, file: str, name: str | None, known: tuple[str, ...] = ()) -> str | None:
        """Give a file a class, or with None take it away. Returns the class as it is spelled already, if it is."""
        if name is not None:
            if not (0 < len(name := name.strip()) <= _LONGEST_NAME and name.isprintable()):
                raise ArchiveError(f"a class needs a name of 1 to {_LONGEST_NAME} printable characters")
            name = next((old for old in (*known, *self.current().values()) if class_key(old) == class_key(name)), name)
        with self._database() as database:
            database.execute("insert into changes (file, class) values (?, ?)", (os.fsencode(file), name))
        return name

    def undo(self) -> str | None:
        """Take back the last change, and return its file."""
        with self._database() as database:
            query = "delete from changes where turn = (select max(turn) from changes) returning file"
            undone = database.execute(query).fetchall()
        return os.fsdecode(undone[0][0]) if undone else None


def labelled_rows(archive: Archive) -> list[tuple[str, str, sqlite3.Row]]:
    """File, class and row of each labelled frame that the archive has and could read."""
    archive.catalog.refresh()
    labels = Labels(archive.store).current()
    rows = ((file, name, archive.catalog.by_id(digest(os.fsencode(file)))) for file, name in labels.items())
    found = [(file, name, row) for file, name, row in rows if row and not row["error"]]
    if not found:
        raise ArchiveError("no frame of this archive has a label yet")
    return found


def labelled_samples(archive: Archive) -> list[Sample]:
    """Split into train and val by sol, where that leaves every class a training frame."""
    samples = [
        Sample(Path(file), name, columns={"sol": "" if row["sol"] is None else str(row["sol"])})
        for file, name, row in labelled_rows(archive)
    ]
    with suppress(DataError):
        split = split_samples(samples, val=0.25, test=0)
        if {sample.label for sample in split if sample.split == "train"} == {sample.label for sample in samples}:
            return split
    return samples


def stored_embeddings(archive: Archive, places: list[int]) -> dict[int, Floats]:
    by_part = defaultdict(list)
    for place in places:
        by_part[place // PART_ROWS].append(place)
    found: dict[int, Floats] = {}
    for number, group in by_part.items():
        rows = archive.store.read(number).take([place % PART_ROWS for place in group])
        found.update(zip(group, embeddings_of(rows), strict=True))
    return found


def adapt_to_labels(archive: Archive, *, keep_classes: bool) -> Model:
    """Adapt the archive's first model to all of its labels, and rescore every row. No image is read."""
    store = archive.store
    with store.locked(wait=False):
        labelled = labelled_rows(archive)
        stored = stored_embeddings(archive, [row["place"] for _, _, row in labelled])
        embeddings, examples = {file: stored[row["place"]] for file, _, row in labelled}, defaultdict(list)
        for file, name, _ in labelled:
            examples[name].append(file)

        def look_up(files: Any) -> Iterator[tuple[str, Floats]]:
            return ((file, embeddings[file]) for file in files)

        model = Model(store.model(store.manifest.base)).adapt(examples, keep_classes=keep_classes, embed=look_up)
        store.change_head(model.parts, as_base=False)
    return model
