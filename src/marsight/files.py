"""Read files within a limit, and write them so that an interruption leaves nothing half-written that looks whole."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from marsight.errors import MarsightError

_PARTIAL = ".partial-"


def read_within(path: Path, mebibytes: int, fault: type[MarsightError]) -> bytes:
    """A text file's bytes. One that is far larger than any real one of its kind is refused unread."""
    if path.stat().st_size > mebibytes << 20:
        raise fault(f"{path} is over the limit of {mebibytes} MiB for a file of its kind")
    return path.read_bytes()


def check_new(path: Path, fault: type[MarsightError], *, folder: bool = False) -> None:
    """Refuse now, and not after the work, a place that is taken or cannot be written. An empty `folder` is free."""
    if os.path.lexists(path) and not (folder and path.is_dir() and not any(path.iterdir())):
        raise fault(f"{path} already exists; choose another name or remove it")
    above = next(place for place in (path.absolute(), *path.absolute().parents) if os.path.lexists(place))
    if not (above.is_dir() and os.access(above, os.W_OK | os.X_OK)):
        raise fault(f"{path} cannot be written, since {above} is {'read-only' if above.is_dir() else 'not a folder'}")


@contextmanager
def named(path: Path) -> Iterator[None]:
    """For a full disk the system names no file, or the one that was being copied."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            error.filename, error.filename2 = str(path), None
        raise


@contextmanager
def staged(target: Path, suffix: str = "", *, sync: bool = True) -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; it takes the target's name only on success.

    `suffix` keeps it from matching the patterns that the target matches. Without `sync`, which takes milliseconds, a
    power cut could leave the new name on an empty file.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_PARTIAL}{os.getpid()}-{target.name[-50:]}{suffix}")
    try:
        with named(target):
            yield partial
            for file in (partial.iterdir() if partial.is_dir() else [partial]) if sync else ():
                if file.is_file():
                    with file.open("r+b") as written:
                        os.fsync(written.fileno())
            os.replace(partial, target)
    except BaseException as error:
        if isinstance(error, OSError) and str(error.filename).startswith(str(partial)):
            error.filename, error.filename2 = str(target), None
        _remove(partial)
        raise


def remove_partials(folder: Path) -> None:
    """What killed runs were writing there."""
    for left in folder.glob(f"{_PARTIAL}[0-9]*-*"):
        _remove(left)


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
