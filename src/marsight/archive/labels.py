"""The classes that a user has given to frames. They are kept apart from the rows."""

import os
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

from marsight.archive.store import Store
from marsight.errors import ArchiveError
from marsight.vocabulary import class_key

_LONGEST_NAME = 100


class Labels:
    """Every change is on disk when its method returns."""

    def __init__(self, store: Store) -> None:
        self._file = store.own / "labels.sqlite"

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
                database.execute("pragma synchronous = extra")
                database.execute("create table if not exists changes (turn integer primary key, file blob, class text)")
                yield database
        except sqlite3.DatabaseError as error:
            raise ArchiveError(f"the labels in {self._file} cannot be read or saved: {error}") from error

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

    def follow(self, old: str, new: str) -> None:
        """A file has moved."""
        with self._database() as database:
            database.execute("update changes set file = ? where file = ?", (os.fsencode(new), os.fsencode(old)))
