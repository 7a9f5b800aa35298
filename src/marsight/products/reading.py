"""One entry point for everything that holds a picture. A file's format is told by its bytes, not its name."""

import os
import re
import stat
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from marsight.arrays import Samples
from marsight.errors import ProductError
from marsight.products import pillow
from marsight.products.discovery import MAX_DEPTH, label_beside
from marsight.products.frame import Frame, to_frame
from marsight.products.jpeg import read_jpeg
from marsight.products.names import parse_name
from marsight.products.raster import Raster, SideNeeded
from marsight.products.vicar import read_vicar

Source: TypeAlias = str | os.PathLike[str] | Samples | Image.Image

MAX_FILE_BYTES = 4 << 30
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_OTHER_RASTERS = re.compile(rb"BM|GIF8|RIFF|P[1-6]\s")
_PDS_MARKS = (b"PDS_VERSION_ID", b"ODL_VERSION_ID", b"CCSD3ZF", b"PDS.NASA.GOV/PDS4")


def read_frame(source: Source, *, min_side: int | SideNeeded | None = None, grey: bool = False) -> Frame:
    """Read a file, array or PIL image, or raise ProductError.

    `min_side` and `grey` say how little the caller needs, which saves much time and memory.
    """
    needed = min_side if callable(min_side) else lambda _: min_side
    if not isinstance(source, str | os.PathLike | np.ndarray | Image.Image):
        raise ProductError(f"a {type(source).__name__} is not an image; give a path, a numpy array or a PIL image")
    try:
        if isinstance(source, np.ndarray):
            return to_frame(Raster.of(source), needed, grey)
        if isinstance(source, Image.Image):
            return to_frame(pillow.from_pillow(source), needed, grey)
        return to_frame(_from_file(Path(source), needed, grey), needed, grey)
    except ProductError:
        raise
    except Image.DecompressionBombError as error:
        raise ProductError("the image is over the limit of pixels for its format; save it as PNG or TIFF") from error
    except MemoryError as error:
        raise ProductError("there is not enough memory to decode the image; reduce or cut it") from error
    except Exception as error:  # decoders meet damage with many kinds of exception
        if isinstance(error, OSError) and error.strerror:
            raise ProductError(f"the file cannot be opened: {error.strerror.lower()}") from error
        # libvips keeps one text of errors for all threads, so it may speak of another file.
        cause = "" if type(error).__module__.startswith("pyvips") else f" ({error})"
        raise ProductError(f"the file is damaged or cut short{cause}; copy or download it again") from error


def _from_file(path: Path, needed: SideNeeded, grey: bool) -> Raster:
    state = path.stat()
    if stat.S_ISDIR(state.st_mode):
        raise ProductError(f"this folder cannot be listed, or is more than {MAX_DEPTH} folders deep")
    if not stat.S_ISREG(state.st_mode):
        raise ProductError("this is not a regular file")
    if state.st_size > MAX_FILE_BYTES:
        raise ProductError(f"the file is over the limit of {MAX_FILE_BYTES >> 30} GiB; reduce or cut it")
    named = parse_name(path.name)
    if not named.picture:
        raise ProductError("by its name this product holds ranges, masks or statistics, not a picture")
    with path.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise ProductError("the file is empty; copy or download it again")
    if head.startswith(b"\xff\xd8\xff"):
        raster = read_jpeg(path, needed, grey)
    elif head.startswith(b"\x89PNG\r\n"):
        from marsight.products.png import read_png

        raster = read_png(path, head)
    elif head.startswith(_TIFF):
        from marsight.products.tiff import read_tiff

        raster = read_tiff(path)
    elif head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        raise ProductError("the file is a web page, not an image: the download probably failed; fetch it again")
    elif (label := _label_of(path, head)) is not None:
        from marsight.products.pds import read_pds

        return read_pds(path, label, named)
    elif _OTHER_RASTERS.match(head):
        raster = pillow.read_other(path)
    elif head.startswith(b"LBLSIZE"):
        return read_vicar(path, head, named)
    else:
        raise ProductError(
            "the file is not JPEG, PNG or TIFF, and has no PDS label; if it is PDS data, put its label beside it"
        )
    return replace(raster, identity=named)


def _label_of(path: Path, head: bytes) -> Path | None:
    """The file itself if it is, or starts with, a PDS label; else a detached label of the same name."""
    return path if any(mark in head.upper() for mark in _PDS_MARKS) else label_beside(path)
