"""Read files within a limit, and write them so that an interruption leaves nothing half-written that looks whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from marsight.errors import MarsightError


def read_within(path: Path, mebibytes: int, fault: type[MarsightError]) -> bytes:
    """A text file's bytes. One that is far larger than any real one of its kind is refused unread."""
    if path.stat().st_size > mebibytes << 20:
        raise fault(f"{path} is over the limit of {mebibytes} MiB for a file of its kind")
    return path.read_bytes()


@contextmanager
def staged(target: Path, suffix: str = "") -> Iterator[Path]:
    """Yield a hidden path to write a file or folder to; it takes the target's name only on success.

    `suffix` keeps it from matching the patterns that the target matches.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{os.getpid()}-{target.name}{suffix}")
    try:
        yield partial
        for file in partial.iterdir() if partial.is_dir() else [partial]:
            if file.is_file():
                with file.open("r+b") as written:  # else a power cut could leave the new name on an empty file
                    os.fsync(written.fileno())
        os.replace(partial, target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)
