"""How well two label files agree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from marsight.datasets.label_files import Row, known_classes, read_rows, refuse_rows
from marsight.errors import DataError
from marsight.evaluation.metrics import Confusion
from marsight.evaluation.scores import Table, to_table
from marsight.vocabulary import class_key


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
    """Frames are matched by file name in any letter case, and by folder too where a name is used in several."""
    files = [(path, read_rows(path)) for path in (first, second)]
    ambiguous = set()
    for path, rows in files:
        known_classes(
            [(f"{path}, row {row.number}", row.label) for row in rows], classes or [row.label for row in rows]
        )
        names = Counter(PurePosixPath(file).name for file in {row.file.casefold() for row in rows})
        ambiguous |= {name for name, count in names.items() if count > 1}
    ones, others = (_by_frame(path, rows, ambiguous) for path, rows in files)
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


def _by_frame(path: Path, rows: list[Row], ambiguous: set[str]) -> dict[str, Row]:
    frames: dict[str, Row] = {}
    faults = []
    for row in rows:
        file = PurePosixPath(row.file.casefold())
        earlier = frames.setdefault(str(file) if file.name in ambiguous else file.name, row)
        if earlier.label != row.label:
            faults.append((row.number, f'"{row.file}" has another class in row {earlier.number}'))
    refuse_rows(path, faults)
    return frames
