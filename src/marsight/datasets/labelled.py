"""Users' own scene sets: a label file beside its images, or a folder for each class."""

import csv
import io
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from marsight.datasets.finder import ImageFinder
from marsight.datasets.label_files import known_classes, read_rows, refuse_rows
from marsight.datasets.sample import Dataset, Sample
from marsight.errors import DataError
from marsight.files import check_new, staged
from marsight.products import find_products
from marsight.spreadsheet import guard
from marsight.vocabulary import SPLIT_NAMES, SPLITS, class_key


def open_label_file(path: Path, images: Path | None = None) -> Dataset:
    """File names are relative to `images`, by default the label file's folder."""
    rows = read_rows(path)
    finder = ImageFinder(images or path.parent, [row.file for row in rows])
    samples: dict[Path, tuple[int, Sample]] = {}
    faults = []
    for row in rows:
        found = finder.find(row.file)
        if len(found) != 1:
            problem = f"could be {found[0]} or {found[1]}; give its folder" if found else f"is not in {finder.folder}"
            faults.append((row.number, f'the image "{row.file}" {problem}'))
            continue
        sample = Sample(found[0], row.label or None, None, row.split, row.columns, f"{path}, row {row.number}")
        first_row, first = samples.setdefault(found[0], (row.number, sample))
        if first != sample:
            faults.append((row.number, f'"{row.file}" has another class or split in row {first_row}'))
    refuse_rows(path, faults)
    return Dataset(path.stem, finder.folder, tuple(sample for _, sample in samples.values()))


def open_labelled_folder(folder: Path) -> Dataset | None:
    file = next((path for path in sorted(folder.iterdir()) if path.name.lower() == "labels.csv"), None)
    return None if file is None else Dataset(folder.resolve().name, folder, open_label_file(file).samples)


def open_class_folders(folder: Path) -> Dataset | None:
    """`CLASS/image`, or `SPLIT/CLASS/image`."""
    folders = {path: path.relative_to(folder).parts[:-1] for path in map(Path, find_products(folder))}
    tops = {parts[0] for parts in folders.values() if parts}
    has_train = any(SPLIT_NAMES.get(top.lower()) == "train" for top in tops)  # without which "valid" is a class
    splits = {top: SPLIT_NAMES[top.lower()] for top in tops if top.lower() in (SPLIT_NAMES if has_train else SPLITS)}
    samples, spellings = [], dict[str, str]()
    for path, parts in folders.items():
        split = splits.get(parts[0]) if parts else None
        below = parts[1:] if split else parts
        if not below:
            return None
        samples.append(Sample(path, spellings.setdefault(class_key(below[0]), below[0]), split=split))
    if has_train and (others := sorted(tops - splits.keys())):
        raise DataError(f"{folder / others[0]} lies beside a train folder; name it val or test, or move it away")
    if all(map(_in_its_sols_folder, samples)):
        return None
    return Dataset(folder.resolve().name, folder, tuple(samples))


def _in_its_sols_folder(sample: Sample) -> bool:
    found = re.fullmatch(r"(sol_?)?([0-9]{1,9})", class_key(sample.label or ""))
    return bool(found and (found[1] or int(found[2]) == sample.identity.sol))


def in_classes(samples: Iterable[Sample], classes: Sequence[str]) -> list[Sample]:
    """The samples with their classes spelled as in `classes`. Any other class is an error that names its row."""
    samples = list(samples)
    labels = known_classes([(str(sample.origin or sample.path), sample.label or "") for sample in samples], classes)
    return [replace(sample, label=label) for sample, label in zip(samples, labels, strict=True)]


def write_label_file(path: Path, samples: Iterable[Sample], relative_to: Path | None = None) -> None:
    """Write a new label file whose names are relative to `relative_to`, by default its own folder."""
    check_new(path, DataError)
    with staged(path) as partial:
        partial.write_text(label_file_text(samples, (relative_to or path.parent).resolve()), "utf-8", newline="")


def label_file_text(samples: Iterable[Sample], base: Path | None) -> str:
    """Without a `base` the names are absolute, and the file can be kept anywhere."""

    def name(path: Path) -> str:
        whole = path.parent.resolve() / path.name
        return Path(os.path.relpath(whole, base) if base else whole).as_posix()

    rows = [
        {"file": name(sample.path)}
        | {"class": sample.label}
        | ({"split": sample.split} if sample.split else {})
        | dict(sample.columns)
        for sample in samples
    ]
    headings = list(dict.fromkeys(["file", "class", *(heading for row in rows for heading in row)]))
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(map(guard, headings))
    writer.writerows([guard(row.get(heading)) for heading in headings] for row in rows)
    return text.getvalue().encode(errors="backslashreplace").decode()
