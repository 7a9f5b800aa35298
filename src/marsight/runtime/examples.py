"""The examples that a model is adapted to: found, named and checked."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np

from marsight.arrays import Floats
from marsight.errors import DataError, refuse
from marsight.products import Source, find_products
from marsight.runtime.scene import References
from marsight.vocabulary import SPLITS, class_key

ByClass: TypeAlias = Mapping[str, Source | Iterable[Source]] | str | os.PathLike[str]
"""Images by class, or a folder that holds a folder for each class."""
Embed = Callable[[Source | Iterable[Source]], Iterator[tuple[str | None, Floats | str]]]
"""Gives each image's path, and its embedding or why it has none."""


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]
    frames: References
    origins: tuple[str, ...]
    """Each frame's path, or its place among its class's arrays."""


def gather(examples: ByClass, known: Sequence[str], embed: Embed) -> Examples:
    """A name that differs from a `known` one only in case or spacing is that class. A repeated image counts once."""
    spellings = {class_key(name): name for name in known}
    seen: dict[bytes, tuple[str, str, Floats]] = {}
    faults = []
    for given, sources in (examples if isinstance(examples, Mapping) else _class_folders(Path(examples))).items():
        if not isinstance(given, str) or not given.strip():
            raise DataError(f"a class needs a name in text, not {given!r}")
        name, number = spellings.setdefault(class_key(given), given.strip()), 0
        for number, (path, embedding) in enumerate(embed(sources), 1):
            origin = path or f'image {number} of "{given}"'
            if isinstance(embedding, str):
                faults.append(f"{origin}: {embedding}")
            elif (first := seen.setdefault(embedding.tobytes(), (name, origin, embedding)))[0] != name:
                faults.append(f'one image is in two classes: "{first[0]}" ({first[1]}) and "{name}" ({origin})')
        if not number:
            faults.append(f'class "{given}" has no images; add some, or remove it')
    refuse(faults or ([] if seen else ["there are no examples"]))
    labels, origins, embeddings = zip(*seen.values(), strict=True)
    names = tuple(dict.fromkeys(labels))
    return Examples(names, References(np.array(embeddings), np.array([names.index(name) for name in labels])), origins)


def _class_folders(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise DataError(f"{folder} is not a folder; give one that holds a folder of images for each class")
    if loose := next((file for file in find_products(folder) if Path(file).parent == folder), None):
        raise DataError(f"{loose} is in no class's folder; move it into one, or give the folder above")
    inside = (path for path in sorted(folder.iterdir()) if path.is_dir())
    classes = {path.name: path for path in inside if not path.name.startswith((".", "__MACOSX"))}
    if classes and {name.lower() for name in classes} <= set(SPLITS):
        raise DataError(
            f"{folder} holds splits, not classes; give one of them, such as {folder / max(classes, key=len)}"
        )
    return classes
