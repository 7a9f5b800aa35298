"""The classes that a user has given to frames. They are kept apart from the rows."""

import os
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from marsight.archive.store import Store
from marsight.errors import ArchiveError
from marsight.vocabulary import class_key

_LONGEST_NAME = 100
_TABLES = """
    create table if not exists changes (turn integer primary key, file blob, class text);
    create table if not exists pictures (file blob primary key, exposure text, space text, direction blob);
"""


class Picture(NamedTuple):
    """What a labelled file showed."""

    exposure: str
    space: str
    direction: bytes


class Labels:
    """Every change is on disk when its method returns."""

    def __init__(self, store: Store) -> None:
        self._file = store.own / "labels.sqlite"

    @contextmanager
    def _database(self, *, writing: bool = True) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=30)) as database, database:
                database.execute("pragma synchronous = extra")
                if writing:
                    database.executescript(_TABLES)
                yield database
        except sqlite3.DatabaseError as error:
            raise ArchiveError(f"the labels in {self._file} cannot be read or saved: {error}") from error

    def current(self) -> dict[str, str]:
        """Each labelled file's class."""
        if not self._file.exists():
            return {}
        with self._database(writing=os.access(self._file, os.W_OK)) as database:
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
            database.execute("delete from pictures where file = ?", (os.fsencode(file),))
        return name

    def undo(self) -> str | None:
        """Take back the last change, and return its file."""
        with self._database() as database:
            query = "delete from changes where turn = (select max(turn) from changes) returning file"
            undone = database.execute(query).fetchall()
        return os.fsdecode(undone[0][0]) if undone else None

    def pictures(self) -> dict[str, Picture]:
        if not self._file.exists():
            return {}
        with self._database() as database:
            return {os.fsdecode(file): Picture(*rest) for file, *rest in database.execute("select * from pictures")}

    def settle(self, moves: Mapping[str, str], pictures: Mapping[str, Picture], replaced: Collection[str] = ()) -> None:
        """At one stroke, give files' labels to other files, and note what files show now.

        The labels of a file that is `replaced`, or that another's move to, wait under a name that no file has.
        """
        if not (moves or pictures or replaced):
            return
        known = self.pictures()
        with self._database() as database:
            turns = [(turn, os.fsdecode(file)) for turn, file in database.execute("select turn, file from changes")]
            last = {file: turn for turn, file in turns}
            aside = {*replaced, *moves.values()} & (last.keys() - moves)
            moves = {**moves, **{file: f"{file} (before, {last[file]})" for file in aside}}
            moved = [(os.fsencode(moves[file]), turn) for turn, file in turns if file in moves]
            database.executemany("update changes set file = ? where turn = ?", moved)
            database.executemany("delete from pictures where file = ?", [(os.fsencode(file),) for file in moves])
            noted = {moves[file]: known[file] for file in moves if file in known} | dict(pictures)
            database.executemany(
                "replace into pictures values (?, ?, ?, ?)", [(os.fsencode(f), *shown) for f, shown in noted.items()]
            )
