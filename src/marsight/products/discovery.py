"""Find each product in a folder once, and pass over the clutter."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_RASTER_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".pgm", ".ppm"}
_PICTURE_SUFFIXES = _RASTER_SUFFIXES | {".img", ".vic", ".vicar", ".2a", ".2b", ".2c"}
_LABEL_SUFFIXES = (".lbl", ".xml", ".lblx", ".2al", ".2bl", ".2cl")
MAX_DEPTH = 100
RESULTS_MARK = ".marsight-results"
"""A folder that holds this file is marsight's own output. Its masks are not rover images."""


def find_products(path: str | os.PathLike[str]) -> Iterator[str]:
    """Yield the products below a folder, in name order. Anything else is yielded as it is, to be read or refused."""
    if os.path.isdir(path):
        yield from _walk(os.fspath(path), set())
    else:
        yield os.fspath(path)


def _walk(folder: str, visited: set[str]) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in visited:
        return
    visited.add(real)
    names = None
    with suppress(OSError):
        names = sorted(os.listdir(folder))
    if names is None or real.count(os.sep) > MAX_DEPTH:
        yield folder  # reading it gives a row with the cause
        return
    if RESULTS_MARK in names and len(visited) > 1:
        return
    stems = {_split(name)[0] for name in names if _split(name)[1] in _PICTURE_SUFFIXES}
    for name in names:
        if name.startswith(".") or name == "__MACOSX":
            continue
        path = os.path.join(folder, name)
        stem, suffix = _split(name)
        if os.path.isdir(path):
            yield from _walk(path, visited)
        elif suffix in _PICTURE_SUFFIXES or (
            suffix in _LABEL_SUFFIXES and stem not in stems and _describes_an_image(path)
        ):
            yield path


def _split(name: str) -> tuple[str, str]:
    return os.path.splitext(name.lower())


def without_suffix(file: str) -> str:
    """Only an image's or a label's extension goes, since a name may have dots of its own."""
    return os.path.splitext(file)[0] if _split(file)[1] in (*_PICTURE_SUFFIXES, *_LABEL_SUFFIXES) else file


def is_raster(file: str) -> bool:
    """By its name; such a file needs no label."""
    return _split(file)[1] in _RASTER_SUFFIXES


def _describes_an_image(label: str) -> bool:
    """Tell an image's label from the labels of tables and documents, and from XML that is not PDS."""
    if not os.path.isfile(label):
        return False
    try:
        with open(label, "rb") as file:
            text = file.read(1 << 20).upper()
    except OSError:
        return True  # reading it gives a row with the cause
    return any(mark in text for mark in (b"^IMAGE", b"<ARRAY_2D_IMAGE", b"<ARRAY_3D_IMAGE"))


def label_beside(data: Path) -> Path | None:
    """The detached PDS label of a data file. Archives mix letter cases freely."""
    for stem in (data.stem, data.stem.lower(), data.stem.upper()):
        for suffix in _LABEL_SUFFIXES:
            for label in (data.with_name(stem + suffix), data.with_name(stem + suffix.upper())):
                if label != data and label.is_file():
                    return label
    return None


def product_files(path: Path) -> list[Path]:
    """A file, with its detached label; or a label, with the image of the same name."""
    if path.suffix.lower() not in _LABEL_SUFFIXES:
        return [path, *filter(None, [label_beside(path)])]
    stem = _split(path.name)[0]
    names = (name for name in sorted(os.listdir(path.parent)) if _split(name)[1] in _PICTURE_SUFFIXES)
    return [path, *(path.with_name(name) for name in names if _split(name)[0] == stem)]
