"""How well two label files agree."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from marsight.datasets.label_files import Row, known_classes, read_rows, refuse_rows
from marsight.errors import DataError
from marsight.evaluation.metrics import Confusion
from marsight.evaluation.scores import Table, to_table
from marsight.products.discovery import without_suffix
from marsight.vocabulary import class_key, file_key

_Key = tuple[str, ...]


@dataclass(frozen=True)
class Dispute:
    file: str
    first: str
    second: str


@dataclass(frozen=True)
class Agreement:
    frames: int
    """Those that both files label."""
    agreement: float | None
    kappa: float | None
    confusion: Table
    """The first file's class -> the second's -> count."""
    disputes: list[Dispute]
    only_in_first: int
    only_in_second: int


def compare_labels(first: Path, second: Path, classes: Sequence[str] | None = None) -> Agreement:
    """Frames are matched by file name in any letter case, and by folder or extension too where a name is used twice."""
    files = [(path, read_rows(path)) for path in (first, second)]
    for path, rows in files:
        known_classes(
            [(f"{path}, row {row.number}", row.label) for row in rows], classes or [row.label for row in rows]
        )
    frame_keys = _frame_keys([set(map(_name, rows)) for _, rows in files])
    ones, others = (_by_frame(path, rows, frame_keys) for path, rows in files)
    pairs = [(row, others[frame]) for frame, row in ones.items() if frame in others]
    if not pairs:
        raise DataError(f"{first} and {second} have no file name in common")

    spellings = {class_key(row.label): row.label for side in (1, 0) for row in (pair[side] for pair in pairs)}
    keys = sorted(spellings)
    firsts, seconds = ([keys.index(class_key(pair[side].label)) for pair in pairs] for side in (0, 1))
    confusion = Confusion.of(firsts, seconds, len(keys))
    names_in_order = [spellings[key] for key in keys]
    return Agreement(
        len(pairs),
        confusion.accuracy,
        confusion.kappa,
        to_table(confusion, names_in_order, names_in_order),
        [
            Dispute(one.file, one.label, other.label)
            for one, other in pairs
            if class_key(one.label) != class_key(other.label)
        ],
        len(ones) - len(pairs),
        len(others) - len(pairs),
    )


def _frame_keys(files: Sequence[set[str]]) -> dict[str, _Key]:
    """For each name, as little of it as tells its frame from the namesakes in its own label file."""
    namesakes = defaultdict[_Key, list[set[str]]](lambda: [set() for _ in files])
    for side, names in enumerate(files):
        for name in names:
            namesakes[_ending(name, 1, suffix=False)][side].add(name)
    keys: dict[str, _Key] = {}
    for sides in namesakes.values():
        deepest = max(name.count("/") for names in sides for name in names) + 1
        for depth, suffix in product(range(1, deepest + 1), (False, True)):
            endings = {name: _ending(name, depth, suffix=suffix) for names in sides for name in names}
            if all(len({endings[name] for name in names}) == len(names) for names in sides):
                break
        keys |= endings
    return keys


def _ending(name: str, depth: int, *, suffix: bool) -> _Key:
    return tuple((name if suffix else without_suffix(name)).split("/")[-depth:])


def _name(row: Row) -> str:
    return posixpath.normpath(file_key(row.file))


def _by_frame(path: Path, rows: list[Row], keys: Mapping[str, _Key]) -> dict[_Key, Row]:
    frames: dict[_Key, Row] = {}
    faults = []
    for row in rows:
        earlier = frames.setdefault(keys[_name(row)], row)
        if earlier.label != row.label:
            faults.append((row.number, f'"{row.file}" has another class in row {earlier.number}'))
    refuse_rows(path, faults)
    return frames
