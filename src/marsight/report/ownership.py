"""Which files of an output folder are marsight's own, and so may be replaced by another run."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from marsight.errors import MarsightError
from marsight.files import remove_partials
from marsight.products import Source
from marsight.products.discovery import RESULTS_MARK

RESULTS, UNFINISHED, MASKS, PAGE = "results.csv", "results.unfinished.csv", "masks", "report.html"
_EARLIER = "earlier-results"
_WAY_OUT = "choose another --out, or remove it"


def claim(out: Path, products: Sequence[Source]) -> None:
    """Make room for a run. A finished one is set aside until `recording` ends, and an unfinished one is removed."""
    masks, earlier = out / MASKS, out / _EARLIER
    ours = _recorded(out)
    foreign = [earlier] if earlier.is_dir() and any(earlier.iterdir()) and not (earlier / RESULTS_MARK).exists() else []
    if not (masks / RESULTS_MARK).is_file():
        foreign += [path for path in ours if path.exists()] + ([masks] if any(masks.glob("*")) else [])
    elif masks.resolve() in map(Path.resolve, {Path(file).parent for file in products if isinstance(file, str)}):
        raise MarsightError(f"the inputs include {masks}, which this run would replace; choose another --out")
    if foreign:
        raise MarsightError(f"{foreign[0]} exists and may not be marsight's; {_WAY_OUT}")
    present = [path for path in ours if path.exists()]
    for path in present:
        if ours[path] and ours[path] != _checksum(path.read_bytes()):
            raise MarsightError(f"{path} has been changed since marsight wrote it; {_WAY_OUT}")
    masks.mkdir(parents=True, exist_ok=True)
    if out / RESULTS in present:
        earlier.mkdir(exist_ok=True)
        (earlier / RESULTS_MARK).touch()
        (earlier / MASKS).mkdir(exist_ok=True)
    for path in reversed(present):  # results.csv goes last, so that a kill here changes nothing for the next run
        path.replace(earlier / path.relative_to(out)) if out / RESULTS in present else path.unlink()
    for folder in (out, masks):
        remove_partials(folder)


@contextmanager
def recording(out: Path) -> Iterator[Callable[[Path, bytes], object]]:
    """Yield a function to call with each file's path and content, before the file takes that name."""
    with (out / MASKS / RESULTS_MARK).open("w", 1, "utf-8", "surrogateescape") as record:
        yield lambda path, content: record.write(f"{path.name}\t{_checksum(content)}\n")
    if (out / _EARLIER / RESULTS_MARK).exists():
        shutil.rmtree(out / _EARLIER)


def _recorded(out: Path) -> dict[Path, str]:
    """With its checksum, where one is recorded."""
    files = dict.fromkeys((out / RESULTS, out / UNFINISHED, out / PAGE), "")
    if (record := out / MASKS / RESULTS_MARK).is_file():
        for line in filter(None, record.read_text("utf-8", "surrogateescape").splitlines()):
            name, _, checksum = line.partition("\t")
            if name == RESULTS or name.endswith(".png"):
                files[out / RESULTS if name == RESULTS else out / MASKS / os.path.basename(name)] = checksum
    return files


def _checksum(content: bytes) -> str:
    return f"{zlib.crc32(content):08x}"
