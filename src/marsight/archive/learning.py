"""What is made of an archive's labels: a set to train on, and an adapted model."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from marsight.archive.labels import Labels
from marsight.archive.rows import digest, embeddings_of
from marsight.archive.searching import Archive
from marsight.archive.store import PART_ROWS
from marsight.arrays import Floats
from marsight.datasets.sample import Sample
from marsight.datasets.splitting import split_samples
from marsight.errors import ArchiveError, DataError
from marsight.runtime.model import Model


def labelled_rows(archive: Archive) -> list[tuple[str, str, sqlite3.Row]]:
    """File, class and row of each labelled frame that the archive has."""
    archive.catalog.refresh()
    labels = Labels(archive.store).current()
    rows = ((file, name, archive.catalog.by_id(digest(os.fsencode(file)))) for file, name in labels.items())
    return [(file, name, row) for file, name, row in rows if row]


def _readable(archive: Archive) -> list[tuple[str, str, sqlite3.Row]]:
    found = [(file, name, row) for file, name, row in labelled_rows(archive) if not row["error"]]
    if not found:
        raise ArchiveError("no frame of this archive has a label yet")
    return found


def labelled_samples(archive: Archive) -> list[Sample]:
    """Split into train and val by sol, where that leaves every class a training frame."""
    samples = [
        Sample(Path(file), name, columns={"sol": "" if row["sol"] is None else str(row["sol"])})
        for file, name, row in _readable(archive)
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
        labelled = _readable(archive)
        stored = stored_embeddings(archive, [row["place"] for _, _, row in labelled])
        embeddings, examples = {file: stored[row["place"]] for file, _, row in labelled}, defaultdict(list)
        for file, name, _ in labelled:
            examples[name].append(file)

        def look_up(files: Any) -> Iterator[tuple[str, Floats]]:
            return ((file, embeddings[file]) for file in files)

        model = Model(store.model(store.manifest.base)).adapt(examples, keep_classes=keep_classes, embed=look_up)
        store.change_head(model.parts, as_base=False)
    return model
