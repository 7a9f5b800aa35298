"""Samples as a label file."""

import csv
import io
import os
from collections.abc import Iterable
from pathlib import Path

from marsight.datasets.sample import Sample
from marsight.errors import DataError
from marsight.files import check_new, staged
from marsight.spreadsheet import guard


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
