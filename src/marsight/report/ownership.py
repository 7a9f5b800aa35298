"""Which files of an output folder are marsight's own, and so may be replaced by another run."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import filelock

from marsight.errors import MarsightError
from marsight.files import named, remove_partials
from marsight.products.discovery import RESULTS_MARK

EARLIER = "earlier-results"
_LOCK = ".marsight-lock"
_WAY_OUT = "choose another --out, or remove it"


@dataclass(frozen=True)
class OwnFiles:
    """What a command writes: some `files`, and a `folder` of more, in which a record lists all with their checksums."""

    folder: str
    files: tuple[str, ...]
    unrecorded: Callable[[Path], Iterable[Path]] = lambda _: ()
    """Finds those in that folder which tell by themselves that they are ours."""

    def check(self, out: Path, inputs: Iterable[Path] = ()) -> None:
        """Refuse a run that would replace anything but marsight's own files, as it wrote them."""
        folder, earlier = out / self.folder, out / EARLIER
        places = [Path(os.path.realpath(place)) for place in (folder, earlier)]
        for source in (Path(os.path.realpath(parent)) for parent in {file.parent for file in inputs}):
            if source == places[0] or source.is_relative_to(places[1]):
                raise MarsightError(f"the inputs include {source}, which this run would replace; choose another --out")
        ours = self._recorded(out)
        if not (folder / RESULTS_MARK).is_file() and (
            foreign := [*ours, *(path for path in folder.glob("*") if path.name != _LOCK)]
        ):
            raise MarsightError(f"{foreign[0]} exists and may not be marsight's; {_WAY_OUT}")
        for path in ours:
            if _changed(path, ours[path]):
                raise MarsightError(f"{path} has been changed since marsight wrote it; {_WAY_OUT}")

    @contextmanager
    def replacing(self, out: Path) -> Iterator[Callable[[Path, bytes | None], object]]:
        """After `check`: set the earlier results aside, and yield a function that records a new file.

        It takes the file's content if that is not on disk yet.
        """
        record = out / self.folder / RESULTS_MARK
        with named(out), _alone_in(record.parent):
            if ours := self._recorded(out):
                aside = next(path for number in count(1) if not (path := out / EARLIER / str(number)).exists())
                (aside / self.folder).mkdir(parents=True)
                (aside / self.folder / RESULTS_MARK).write_bytes(record.read_bytes())
                for path in ours:
                    os.renames(path, aside / path.relative_to(out))
            remove_partials(out)
            remove_partials(record.parent)
            with record.open("w", 1, "utf-8", "surrogateescape") as lines:
                yield lambda path, content: lines.write(
                    f"{Path(os.path.relpath(path, record.parent)).as_posix()}\t{_checksum(path, content)}\n"
                )

    def drop_earlier(self, out: Path) -> None:
        """What the user has changed there or added stays, and so does a table or page of unknown checksum."""
        for record in list(out.glob(f"{EARLIER}/*/{self.folder}/{RESULTS_MARK}")):
            ours = self._recorded(record.parent.parent)
            unchanged = [
                path
                for path, checksum in ours.items()
                if (checksum or path.parent != record.parent.parent) and not _changed(path, checksum)
            ]
            for path in unchanged + [record] * (len(unchanged) == len(ours)):
                path.unlink()
            for folder in {path.parent for path in (*unchanged, record)}:
                with suppress(OSError):
                    os.removedirs(folder)

    def _recorded(self, out: Path) -> dict[Path, str]:
        """Those that exist, each with its checksum if that is known."""
        folder = out / self.folder
        files = dict.fromkeys((out / name for name in self.files), "")
        if (folder / RESULTS_MARK).is_file():
            files |= dict.fromkeys(self.unrecorded(folder), "")
            for line in (folder / RESULTS_MARK).read_text("utf-8", "surrogateescape").splitlines():
                name, _, checksum = line.partition("\t")
                if name.removeprefix("../") in self.files and name.startswith("../"):
                    files[out / name.removeprefix("../")] = checksum
                elif ".." not in Path(name).parts and not os.path.isabs(name):
                    files[folder / name] = checksum
        return {path: checksum for path, checksum in files.items() if path.is_file()}


def _alone_in(folder: Path) -> AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return filelock.FileLock(folder / _LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise MarsightError(
            f"another run is writing to {folder.parent}; wait for it, or choose another --out"
        ) from None


def _changed(path: Path, checksum: str) -> bool:
    return checksum not in ("", _checksum(path, None))


def _checksum(path: Path, content: bytes | None) -> str:
    if content is not None:
        return hashlib.sha256(content).hexdigest()[:16]
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
